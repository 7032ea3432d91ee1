/*
 * An input that is applied to the running turn. A backend says who the user is while it handles a function's call,
 * and each would otherwise wait for the other. Private to this folder.
 */
#pragma once
#include "conversation/turn.h"

/* Returns false if the input must take its own turn after all. turn may be NULL. Otherwise on_done runs later. */
bool joining_try(struct turn *turn, struct dialog_input *input);

/* For an input that waits on another node, which sees the commit and answers. */
void joining_apply_remote(struct turn *turn, const struct input_kind *kind, const json *fields);

/* What such an input is answered. */
json *joining_answer(struct turn *turn);
