/*
 * All the memory of one QuickJS runtime, in one region that can be saved and put back. Putting it back takes
 * microseconds and leaves nothing of what happened since, so every turn gets a runtime that has just loaded its
 * project. For the same reason, code that calls QuickJS here need not release the values that it gets.
 */
#pragma once
#include <quickjs.h>

enum { HEAP_MAX_BYTES = 128 * 1024 * 1024 };

struct heap;

struct heap *heap_new(void);

/* Frees the runtime too. */
void heap_free(struct heap *heap);

JSRuntime *heap_new_runtime(struct heap *heap);

void heap_save(struct heap *heap, JSRuntime *runtime);
void heap_restore(struct heap *heap);
