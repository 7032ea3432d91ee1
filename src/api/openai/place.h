/*
 * Which conversation a completion goes on with. Its client sends no id, only what the user has seen, and two users may
 * have seen the same. So a conversation is taken only if it holds nothing that could be another's.
 */
#pragma once
#include "api/openai/transcript.h"
#include "store/rows/chat_places.h"
#include "store/rows/conversations.h"

struct place {
    struct chat_place row;
    bool has_ended;
    bool is_rewound;          /* the client has gone back to before a turn that has changed data, or may yet */
    bool has_gone_on;         /* since the client's last answer */
    struct event_rows missed; /* the messages since, such as an operator's */
};

/* A write. */
struct place place_take(struct transaction *transaction, const struct transcript *transcript);

/* Whether it has begun a call that changes data, or completed a form, after that event. */
bool place_has_written(struct transaction *transaction, const char *conversation, int64_t after_seq);

/* Keeps in the digest *unseen, which starts as "", whatever an event adds that the user is not shown. */
void place_note_event(struct arena *arena, const char **unseen, const struct event *event);
