/* The messages that a client brings with a completion, and the digests by which its chat is known. */
#pragma once
#include "api/core/route.h"
#include "api/openai/content_files.h"

struct transcript {
    struct arena *arena;
    json *earlier;              /* [{role, text}] */
    const char *text;           /* of the user's new message */
    struct content_files files; /* likewise */
    size_t count;               /* with that one */
    const char *sender;         /* a digest of the key, the agent and all that is said of the user */
    bool names_user;            /* so equal senders are one person */
    struct buffer digests;      /* of each message */
};

[[nodiscard]] struct error *transcript_read(struct request *request, struct transcript *out);

/* As the client will bring it back. Blank text is no message. */
void transcript_add_answer(struct transcript *transcript, struct slice text);

/* Of the sender and the first count messages. */
const char *transcript_digest(const struct transcript *transcript, size_t count);

/* Likewise of the last few of those, for clients that drop old messages. NULL if there are too few to tell by. */
const char *transcript_tail_digest(const struct transcript *transcript, size_t count);
