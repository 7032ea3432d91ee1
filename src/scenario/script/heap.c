#include "scenario/script/heap.h"

#include "base/arena.h"
#include "scenario/script/protocol.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

/* Sizes go in steps of 16 bytes, and past SMALL_BYTES in four steps for each doubling. */
enum { SMALL_STEP = 16, SMALL_BYTES = 256, CLASS_COUNT = 128, PAGE_BYTES = 64 * 1024, SPARE_BYTES = 2 * 1024 * 1024 };

struct chunk {
    size_t size; /* of data */
    char data[];
};

/* The start of the region, so that it is saved with the rest. */
struct region {
    size_t used;
    void *freed[CLASS_COUNT];
};

struct heap {
    struct region *region;
    void *saved;
    size_t saved_size;
    void (*on_growth)(void *user, size_t bytes);
    void *user;
};

static size_t round_to_class(size_t *size)
{
    size_t last = *size ? *size - 1 : 0;
    if (last < SMALL_BYTES) {
        *size = (last / SMALL_STEP + 1) * SMALL_STEP;
        return last / SMALL_STEP;
    }
    unsigned shift = 61 - __builtin_clzll(last);
    *size = ((last >> shift) + 1) << shift;
    return SMALL_BYTES / SMALL_STEP + (shift - 6) * 4 + (last >> shift) % 4;
}

static size_t usable_size(const void *memory)
{
    return CONTAINER_OF(memory, const struct chunk, data)->size;
}

static void *allocate(JSMallocState *state, size_t size)
{
    const struct heap *heap = state->opaque;
    struct region *region = heap->region;
    if (size > TURN_MAX_BYTES)
        return NULL;
    void **freed = &region->freed[round_to_class(&size)], *memory = *freed;
    if (memory) {
        *freed = *(void **)memory;
    } else {
        size_t used = region->used + sizeof(struct chunk) + size;
        if (used > TURN_MAX_BYTES)
            return NULL;
        if (used > heap->saved_size + SPARE_BYTES)
            heap->on_growth(heap->user, used - heap->saved_size);
        struct chunk *chunk = (struct chunk *)((char *)region + region->used);
        chunk->size = size;
        region->used = used;
        memory = chunk->data;
    }
    state->malloc_size += size;
    return memory;
}

static void release(JSMallocState *state, void *memory)
{
    if (!memory)
        return;
    size_t size = usable_size(memory);
    void **freed = &((struct heap *)state->opaque)->region->freed[round_to_class(&size)];
    *(void **)memory = *freed;
    *freed = memory;
    state->malloc_size -= size;
}

static void *resize(JSMallocState *state, void *memory, size_t size)
{
    if (memory && size && size <= usable_size(memory))
        return memory;
    void *moved = size ? allocate(state, size) : NULL;
    if (moved && memory)
        memcpy(moved, memory, usable_size(memory));
    if (moved || !size)
        release(state, memory);
    return moved;
}

struct heap *heap_new(void (*on_growth)(void *user, size_t bytes), void *user)
{
    struct heap *heap = memory_zeroed(sizeof *heap);
    *heap = (struct heap){.on_growth = on_growth, .user = user};
    heap->region =
        mmap(NULL, TURN_MAX_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (heap->region == MAP_FAILED)
        abort();
    madvise(heap->region, TURN_MAX_BYTES, MADV_NOHUGEPAGE);
    heap->region->used = sizeof(struct region);
    return heap;
}

void heap_free(struct heap *heap)
{
    munmap(heap->region, TURN_MAX_BYTES);
    free(heap->saved);
    free(heap);
}

JSRuntime *heap_new_runtime(struct heap *heap)
{
    static const JSMallocFunctions functions = {allocate, release, resize, usable_size};
    return JS_NewRuntime2(&functions, heap);
}

void heap_save(struct heap *heap, JSRuntime *runtime)
{
    JS_RunGC(runtime);
    /* An ordinary turn ends before the collector has any reason to run. */
    JS_SetGCThreshold(runtime, heap->region->used + SPARE_BYTES);
    heap->saved_size = heap->region->used;
    heap->saved = memcpy(memory_resize(heap->saved, heap->saved_size), heap->region, heap->saved_size);
}

size_t heap_saved_bytes(const struct heap *heap)
{
    return heap->saved_size;
}

void heap_restore(struct heap *heap)
{
    size_t kept = (heap->saved_size + SPARE_BYTES) / PAGE_BYTES * PAGE_BYTES;
    if (heap->region->used > kept)
        madvise((char *)heap->region + kept, heap->region->used - kept, MADV_DONTNEED);
    memcpy(heap->region, heap->saved, heap->saved_size);
}
