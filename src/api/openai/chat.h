/* A completion is one message in a real conversation, so approvals, forms and handoffs follow the usual rules. */
#pragma once
#include "api/openai/transcript.h"

/* Ends the request. fields are those with which a conversation is started, if there is none to go on with. */
void chat_answer(struct request *request, const struct transcript *transcript, json *fields);
