/* Ends the conversation of a call whose audio socket cannot: it never opened, or its process or node is gone. */
#pragma once
#include "telephony/office.h"

/* Unless was_answered, its greeting is first marked as never heard. */
void orphan_call_end(struct telephone *telephone, const char *conversation_id, const char *reason, bool was_answered);
