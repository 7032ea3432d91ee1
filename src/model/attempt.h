/* Asking one model, with its retries and deadlines. call.c goes on to the fallback when this fails. */
#pragma once
#include "model/model.h"

struct model_attempt;

/* As model_call_start. A hasty attempt has another model behind it: it is not retried, and its first token has a
 * deadline. */
struct model_attempt *model_attempt_start(struct fetcher *fetcher, const struct model *model,
                                          const struct model_request *request, bool is_hasty,
                                          const struct model_listener *listener);
void model_attempt_cancel(struct model_attempt *attempt);
