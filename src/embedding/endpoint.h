/* Embeddings from a provider: OpenAI's request, which GigaChat and Yandex take too. */
#pragma once
#include "embedding/vector.h"
#include "model/model.h"

struct embedding_fetch;

struct embedding_request {
    const struct model *model; /* borrowed */
    const char *const *texts;  /* used only during the call; at most embedding_batch_size */
    size_t count;
    bool is_query;
    int64_t timeout_ms;
    /*
     * Runs once, later, unless it is cancelled. The vectors live until it returns. An error that trying again will not
     * mend is ERROR_MODEL.
     */
    void (*on_done)(void *user, const struct slice *vectors, const struct error *error);
    void *user;
};

size_t embedding_batch_size(const struct model *model);

struct embedding_fetch *embedding_fetch_start(struct fetcher *fetcher, const struct embedding_request *request);

/* Accepts NULL. Not for use in on_done. */
void embedding_fetch_cancel(struct embedding_fetch *fetch);
