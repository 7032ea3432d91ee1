/* A call that waits for the user's yes. It lives in the conversation's state, so it survives a restart. */
#pragma once
#include "conversation/remark.h"
#include "conversation/turn.h"

enum approval_outcome {
    APPROVAL_APPROVED,
    APPROVAL_DECLINED,
    APPROVAL_WITHDRAWN, /* the user never decided */
};

/* call is {id, name, arguments}, as the model made it, and terms what the dispatcher gave with the question. */
void approval_request(struct turn *turn, const json *call, const char *question, const char *terms);

/* Asks the waiting question once more. */
void approval_repeat(struct turn *turn);

/* What a message amounts to as an answer to the waiting question. */
enum remark approval_judge(struct turn *turn, const char *text);

/* Logs the outcome. Returns the call that was waiting, with its "terms", or NULL if none was. */
const json *approval_resolve(struct turn *turn, enum approval_outcome outcome);
