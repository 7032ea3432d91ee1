/* Where each chat through OpenAI's API has got to, and which of its requests were abandoned. Erased with its
 * conversation. */
#pragma once
#include "store/sql.h"

struct chat_place {
    const char *conversation; /* NULL where none was found */
    int64_t seq;
    const char *history, *tail, *unseen;
    bool is_taken;
};

/* The conversation's earlier places are taken by it. */
void chat_places_add(struct transaction *transaction, const struct chat_place *place, int64_t now);

/* The newest with this history that is not taken. */
struct chat_place chat_places_find_open(struct transaction *transaction, const char *history);

/* The newest with this history, taken or not. */
struct chat_place chat_places_find(struct transaction *transaction, const char *history);

/* The seq of the conversation's last place. */
int64_t chat_places_last_seq(struct transaction *transaction, const char *conversation);

/* Up to 2, taken or not. */
int64_t chat_places_count(struct transaction *transaction, const char *history);

/* Whether one with the same history, taken or not, differs in what is unseen. */
bool chat_places_has_rival(struct transaction *transaction, const struct chat_place *place);

/* The newest with this tail, taken or not. */
struct chat_place chat_places_find_by_tail(struct transaction *transaction, const char *tail, bool *is_only_one);

/* False if another request has taken it first. */
bool chat_places_take(struct transaction *transaction, const struct chat_place *place);

void abandoned_requests_add(struct transaction *transaction, const char *conversation, const char *request_key,
                            int64_t now);

/* The conversation of the newest since that time, or NULL. */
const char *abandoned_requests_find(struct transaction *transaction, const char *request_key, int64_t since);
