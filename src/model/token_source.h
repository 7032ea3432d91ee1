/* GigaChat's short-lived token, which its key is exchanged for. One exchange serves all who wait for it. */
#pragma once
#include "model/model.h"

struct token_source;

/* It lives in arena, and so do url, key and scope. */
struct token_source *token_source_new(struct arena *arena, const struct model *model, const char *url, const char *key,
                                      const char *scope);

/* Zero it and set the first two. on_ready runs once, later, unless the wait is cancelled; its arguments are borrowed.
 */
struct token_wait {
    void (*on_ready)(void *user, const char *token, const struct error *error);
    void *user;

    struct token_source *source;
    TAILQ_ENTRY(token_wait) link;
};

void token_source_get(struct token_source *source, struct fetcher *fetcher, struct token_wait *wait);

/* Accepts a wait that is over, or never began. */
void token_source_cancel(struct token_wait *wait);

/* For a token that was refused before its time. */
void token_source_forget(struct token_source *source, const char *token);
