#include "base/arena.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The first block fits glibc's per-thread cache. Later ones grow slowly, as thousands of arenas are alive at once. */
enum { FIRST_BLOCK_BYTES = 1024, LARGEST_BLOCK_BYTES = 256 * 1024, ALIGNMENT = 8 };

/* Under the sanitizer each allocation is a block of its own, so that an overrun is seen. */
#ifdef __SANITIZE_ADDRESS__
static const bool isolate_allocations = true;

/* GCC 12's leak check misreads where a library that was loaded late keeps its thread's variables, and can crash. */
const char *__asan_default_options(void); // NOLINT(*-reserved-identifier,cert-dcl*)
const char *__asan_default_options(void)  // NOLINT(*-reserved-identifier,cert-dcl*)
{
    return "intercept_tls_get_addr=0";
}
#else
static const bool isolate_allocations = false;
#endif

struct block {
    struct block *next;
};

struct clean_up {
    struct clean_up *next;
    void (*run)(void *data);
    void *data;
};

struct arena {
    char *free_start;
    size_t free_bytes, total_bytes;
    struct block *blocks;
    struct clean_up *clean_ups;
};

void *memory_resize(void *memory, size_t size)
{
    void *resized = realloc(memory, size ? size : 1);
    if (!resized) {
        fputs("beseda: out of memory\n", stderr);
        abort();
    }
    return resized;
}

void *memory_zeroed(size_t size)
{
    return memset(memory_resize(NULL, size), 0, size);
}

struct arena *arena_new(void)
{
    struct arena *arena = memory_resize(NULL, FIRST_BLOCK_BYTES);
    *arena = (struct arena){.free_start = (char *)(arena + 1), .free_bytes = FIRST_BLOCK_BYTES - sizeof *arena};
    return arena;
}

void arena_free(struct arena *arena)
{
    if (!arena)
        return;
    for (struct clean_up *clean_up = arena->clean_ups; clean_up; clean_up = clean_up->next)
        clean_up->run(clean_up->data);
    for (struct block *block = arena->blocks, *next; block; block = next) {
        next = block->next;
        free(block);
    }
    free(arena);
}

static char *add_block(struct arena *arena, size_t size)
{
    struct block *block = memory_resize(NULL, sizeof *block + size);
    block->next = arena->blocks;
    arena->blocks = block;
    arena->total_bytes += size;
    return (char *)(block + 1);
}

void *arena_reserve(struct arena *arena, size_t size)
{
    if (isolate_allocations)
        return add_block(arena, size);
    size = (size + ALIGNMENT - 1) & ~(size_t)(ALIGNMENT - 1);
    if (size > arena->free_bytes) {
        size_t block_bytes = FIRST_BLOCK_BYTES - sizeof(struct block) + arena->total_bytes / 4;
        if (block_bytes > LARGEST_BLOCK_BYTES)
            block_bytes = LARGEST_BLOCK_BYTES;
        if (size > block_bytes / 2)
            return add_block(arena, size);
        arena->free_start = add_block(arena, block_bytes);
        arena->free_bytes = block_bytes;
    }
    void *memory = arena->free_start;
    arena->free_start += size;
    arena->free_bytes -= size;
    return memory;
}

void *arena_alloc(struct arena *arena, size_t size)
{
    return memset(arena_reserve(arena, size), 0, size);
}

void arena_on_free(struct arena *arena, void (*clean_up)(void *data), void *data)
{
    struct clean_up *entry = ARENA_NEW(arena, struct clean_up);
    *entry = (struct clean_up){.next = arena->clean_ups, .run = clean_up, .data = data};
    arena->clean_ups = entry;
}

void *arena_grow(struct arena *arena, void *items, size_t *capacity, size_t item_size)
{
    size_t old_capacity = *capacity;
    *capacity = old_capacity ? old_capacity * 2 : 4;
    void *grown = arena_reserve(arena, *capacity * item_size);
    return old_capacity ? memcpy(grown, items, old_capacity * item_size) : grown;
}

static void free_child(void *child)
{
    arena_free(child);
}

void arena_adopt(struct arena *arena, struct arena *child)
{
    arena_on_free(arena, free_child, child);
}
