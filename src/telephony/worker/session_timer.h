/* Session timers (RFC 4028). We ask for none, and keep whichever side of one the peer gives us. */
#pragma once
#include "telephony/worker/leg.h"

/* For an INVITE or UPDATE that gets a 200. Adds that reply's headers. */
void session_timer_take_request(struct leg *leg, const struct sip_msg *request, struct buffer *headers);

/* For the 2xx to our INVITE. */
void session_timer_take_reply(struct leg *leg, const struct sip_msg *reply);
