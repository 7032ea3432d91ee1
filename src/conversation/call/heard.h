/* The log says what the caller heard. Cutting a message to that is the one change that is made to stored events. */
#pragma once
#include "conversation/turn.h"

/* Of the first message to the caller between these events only this was heard, and nothing of the rest. */
struct heard_cut {
    int64_t after_seq, until_seq; /* the second is within the range */
    const char *heard;
};

/* Shortens the messages wherever the log holds their words, and withdraws a question that was not heard whole. */
void heard_cut_log(struct turn *turn, const struct heard_cut *cut);

/* Else a "yes" to something else, such as "Are you still there?", would approve the call. */
void heard_withdraw_question(struct turn *turn, const char *why);

/* Empties this message of the user's, as one that was never heard is emptied. */
void heard_withdraw_remark(struct turn *turn, int64_t seq);
