/* Telling a completion that a client sends again from a new one, so that what it did is not done twice. */
#pragma once
#include "api/core/route.h"

/* What a request shares with its resends and with no other caller's; NULL if its client does not mark resends. */
const char *resend_key(const struct request *request);

/*
 * Finds the conversation of the latest earlier try; NULL for a first try, or where none arrived. found may run at once.
 */
void resend_find_earlier(struct request *request, const char *key,
                         void (*found)(void *user, const char *conversation_id, const struct error *error), void *user);
