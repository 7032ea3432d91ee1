/* What $dialer, $pushgate and $jsapi.chatHistory ask of the conversation. Each is answered at once. */
#pragma once
#include "conversation/turn.h"

/* request is {do, …}, as script/js/dialer.js and pushgate.js send it. Gives {value} or {error}. */
const json *call_services_answer(struct turn *turn, const json *request);

/* Adds a turn's {result, payload, data} to the conversation's report. report may be NULL. */
[[nodiscard]] struct error *call_services_report(struct turn *turn, const json *report);
