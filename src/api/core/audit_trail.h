/* Requests in the audit trail. One that changes something is recorded before its reply, unless its handler does that.
 */
#pragma once
#include "api/core/route.h"
#include "store/rows/audit.h"

/* For a handler that writes the entry itself, in the transaction of its change. */
struct actor audit_trail_take_over(struct request *request);

/* Has the request recorded under these words if it succeeds. */
void audit_trail_note(struct request *request, const char *action, const char *target);

/* If the request is to be recorded: does that, replies later, and returns true. */
bool audit_trail_record_then_reply(struct request *request, int status, const json *body);
