/*
 * Events that come to a script from outside its dialog: through the API, at a time that it has chosen, or by a link
 * that it has given out. state.pushes is {id: {name, data, at?}}; one without a time is a link's.
 */
#pragma once
#include "conversation/turn.h"

enum { PUSHES_MAX = 20, PUSH_MAX_DATA_BYTES = 16 * 1024 };

#define PUSH_PATH "/pushgate"

extern const struct input_kind input_event; /* name, data */
extern const struct input_kind input_link;  /* push, data; the push is the end of a link's id */

/* These copy name and data, and give the push's id. */
[[nodiscard]] struct error *push_schedule(struct turn *turn, const char *name, const json *data, int64_t at_ms,
                                          const char **id);
[[nodiscard]] struct error *push_make_link(struct turn *turn, const char *name, const json *data, const char **id);

void push_cancel(struct turn *turn, const char *id);

/* Splits an id. False if it is none. */
bool push_read_id(struct arena *arena, const char *id, const char **conversation_id, const char **push);

/* The rest is private to this folder. */

/* Whether one has a time, so that the conversation must not end as idle. */
bool pushes_are_awaited(const struct turn *turn);

struct work_queue *pushes_start(struct dialog *dialog);
