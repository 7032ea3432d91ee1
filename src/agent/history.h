/* The model's history, which is read from the log. */
#pragma once
#include "conversation/turn.h"
#include "model/model.h"

/* Logs a reply's text, then its calls, each with an id of its own. Returns the calls: {id, name, arguments}. */
const json *history_log_reply(struct turn *turn, const struct model_reply *reply, int64_t duration_ms);

/*
 * Adds the messages to a request that has its system prompt and tools. If shortening long results is not enough,
 * history is dropped for good, as whole turns and several at a time, so that the start of the request stays the same
 * for a while.
 */
void history_add_messages(struct arena *arena, struct turn *turn, const struct model *model,
                          struct model_request *request);

/* For a request that a provider has found too long after all. False if only the current turn is left. */
bool history_drop_older_half(struct turn *turn);

/* Whether this is the turn's last message already: models often write a reply both as text and as an argument. */
bool history_just_said(const struct turn *turn, const char *text);
