/* Many APIs answer 200 and put the refusal in the body. A model notices that; a form or a hook needs this. */
#pragma once
#include "base/json.h"

/*
 * The backend's own words, if the reply plainly says that the call failed; otherwise NULL. The reply is a value, a
 * query's table, or a string of XML or plain text. A field that only repeats one of sent says nothing.
 */
const char *reply_find_failure(struct arena *arena, const json *reply, const json *sent);

/* Whether the value is a word for no or for nothing, such as false, "0", "Ложь" or "null", or an XML element of one. */
bool reply_says_no(struct arena *arena, const json *value);
