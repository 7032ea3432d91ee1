/* Asking one model, with its retries and deadlines. call.c goes on to the fallback when this fails. */
#pragma once
#include "model/model.h"

struct model_attempt;

/*
 * As model_call_start, but request is borrowed until the first text. A model that has a fallback is hardly retried,
 * and its first token has a deadline.
 */
struct model_attempt *model_attempt_start(struct fetcher *fetcher, const struct model *model,
                                          const struct model_request *request, const struct model_listener *listener);
struct model_usage model_attempt_cancel(struct model_attempt *attempt);

/* Whether it is still waiting under the model's limit on requests at once. */
bool model_attempt_is_queued(const struct model_attempt *attempt);
