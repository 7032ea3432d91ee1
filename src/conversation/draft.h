/*
 * A draft is an answer that nobody has seen: the model is asked ahead of a message that is expected. Nothing of it is
 * stored, published or run. A turn adopts it if that turn would send the very same request; otherwise only its cost
 * remains, which the next turn that asks a model counts.
 */
#pragma once
#include "conversation/turn.h"
#include "model/model.h"

/* For a channel. It has at most one draft at a time, and a conversation has at most one drafter. */

struct drafter;

/* The texts are borrowed; user_token may be NULL. on_draft_text gets a draft's words as they come, to prepare and not
 * to show. */
struct drafter *drafter_open(struct dialog *dialog, const char *conversation_id, const char *user_token,
                             void (*on_draft_text)(void *user, struct slice text), void *user);

/* Drops the earlier draft. There is none where the message would not go straight to an agent's model. */
void drafter_expect(struct drafter *drafter, const char *text);
void drafter_drop(struct drafter *drafter);

/* Returns the cost that no turn has counted. */
struct model_usage drafter_close(struct drafter *drafter);

/* For a responder. */

struct draft;

/* Ends a responder's draft(). request is used only during this call; its tools live as long as the draft's turn. */
void draft_ask(struct draft *draft, const struct model *model, const struct model_request *request);

/*
 * For a turn that is about to send this request. With a draft, listener hears it as from model_call_start, finished or
 * not; with NULL the turn must ask the model itself.
 */
struct draft *draft_adopt(struct turn *turn, const struct model *model, const struct model_request *request,
                          const struct model_listener *listener);

/* As model_call_cancel, for one that was adopted. */
struct model_usage draft_cancel(struct draft *draft);
