/* What the module that links SentencePiece exports, as "tokenizer_module". */
#pragma once
#include <stddef.h>

struct tokenizer_module {
    void *(*open)(const char *path); /* NULL on failure */
    /* Safe on any thread. Returns how many it has written. */
    size_t (*encode)(const void *tokenizer, const char *text, size_t length, int *ids, size_t max_ids);
};
