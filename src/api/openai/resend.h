/* Telling a completion that a client sends again from a new one, so that what it did is not done twice. */
#pragma once
#include "api/openai/transcript.h"

struct resend {
    const char *digest; /* what a request shares with its resends; NULL if its client does not mark them */
    unsigned attempt;   /* each turn that is run for such a request has a key of its own */
    bool is_marked;     /* it may be one */
    bool is_own;        /* an earlier request with this digest is surely the same user's */
    int64_t since;
};

struct resend resend_read(const struct request *request, const struct transcript *transcript);

/* The request_key of the present attempt; may be NULL. */
const char *resend_key(struct arena *arena, const struct resend *resend);

struct earlier_try {
    const char *conversation; /* NULL where there is none */
    bool has_written;         /* so far */
};

/* Of a request that is not surely the same user's, only a try whose client left counts. */
struct earlier_try resend_find(struct transaction *transaction, const struct resend *resend);
