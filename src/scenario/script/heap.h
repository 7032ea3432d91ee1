/*
 * All the memory of one QuickJS runtime, in one region that can be saved and put back. Putting it back takes
 * microseconds and leaves nothing of what happened since, so every turn gets a runtime that has just loaded its
 * project. For the same reason, code that calls QuickJS here need not release the values that it gets.
 */
#pragma once
#include <quickjs.h>

struct heap;

/* on_growth hears how much more than was saved is about to be used, once that is more than a little. It may block. */
struct heap *heap_new(void (*on_growth)(void *user, size_t bytes), void *user);

/* Frees the runtime too. */
void heap_free(struct heap *heap);

JSRuntime *heap_new_runtime(struct heap *heap);

void heap_save(struct heap *heap, JSRuntime *runtime);
void heap_restore(struct heap *heap);
size_t heap_saved_bytes(const struct heap *heap);
