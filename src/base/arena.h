/* Memory that is freed all at once. Every input has a limit, so running out of memory aborts. */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define CONTAINER_OF(pointer, type, member) ((type *)((char *)(pointer) - offsetof(type, member)))

struct arena;

struct arena *arena_new(void);

/* Runs the clean-ups, last added first, then frees everything. Accepts NULL. */
void arena_free(struct arena *arena);

/* Zeroed, and aligned for any of our types. */
[[gnu::returns_nonnull]] void *arena_alloc(struct arena *arena, size_t size);
#define ARENA_NEW(arena, type) ((type *)arena_alloc((arena), sizeof(type)))
#define ARENA_ARRAY(arena, type, count) ((type *)arena_alloc((arena), sizeof(type) * (count)))

/* Not zeroed. */
[[gnu::returns_nonnull]] void *arena_reserve(struct arena *arena, size_t size);

void arena_on_free(struct arena *arena, void (*clean_up)(void *data), void *data);

/* The child is freed with the arena. */
void arena_adopt(struct arena *arena, struct arena *child);

/* The heap, for the few things that outlive every arena. */
[[gnu::returns_nonnull]] void *memory_zeroed(size_t size);
[[gnu::returns_nonnull]] void *memory_resize(void *memory, size_t size);

/* A growing array in an arena. A zeroed one is empty; a push may move the items. */
#define LIST(type) \
    struct { \
        type *items; \
        size_t count, capacity; \
    }
#define LIST_PUSH(arena, list, ...) \
    do { \
        if ((list).count == (list).capacity) \
            (list).items = (__typeof__((list).items))arena_grow((arena), (void *)(list).items, &(list).capacity, \
                                                                sizeof(__typeof__(*(list).items))); \
        (list).items[(list).count] = (__VA_ARGS__); \
        (list).count++; \
    } while (0)
#define LIST_EACH(item, list) \
    for (__auto_type item = (list).items; (item) && (item) < (list).items + (list).count; (item)++)

[[gnu::returns_nonnull]] void *arena_grow(struct arena *arena, void *items, size_t *capacity, size_t item_size);
