/* What can happen only to a conversation in a messenger, where no client waits for the answer. */
#pragma once
#include "conversation/turn.h"

/* A reply did not reach the user, or may not have. Its fields are logged: channel, outcome, message, approval? */
extern const struct input_kind input_undelivered;

/* Answers the user's last message, unless somebody has by now. */
extern const struct input_kind input_unanswered;

/* Of the turn that this error event closes: a stop of the server cut it short before it had said or changed anything.
 */
bool messenger_may_answer_again(struct turn *turn, const struct event *error);

/* Whether the user can have read the waiting approval's question by this time. True where there is none. */
bool messenger_has_shown_question(const struct turn *turn, int64_t time_ms, const char *unsent_approval);

/* Whether every copy of the waiting approval's question has failed to reach the user, or may have. */
bool messenger_has_lost_question(const struct turn *turn);

/* A button of the message with this seq; NULL once the user has written or pressed anything since, and where it would
 * approve a call. */
const json *messenger_live_button(struct turn *turn, int64_t seq, size_t index);
