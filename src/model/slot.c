#include "model/slot.h"

#include "base/map.h"

struct slot_queue {
    struct arena *arena;
    struct loop *loop;
    const char *key;
    int64_t limit, taken;
    TAILQ_HEAD(, slot) waiting;
};

/* The provider counts across our resources, their versions and workspaces. Only queues that are in use are here. */
static struct map queues;

static struct slot_queue *open_queue(struct loop *loop, const char *key)
{
    struct slot_queue *queue = map_get(&queues, key);
    if (queue)
        return queue;
    struct arena *arena = arena_new();
    queue = ARENA_NEW(arena, struct slot_queue);
    *queue = (struct slot_queue){.arena = arena, .loop = loop, .key = text_copy(arena, key)};
    TAILQ_INIT(&queue->waiting);
    map_put(&queues, queue->key, queue);
    return queue;
}

bool slot_take(struct slot *slot, struct loop *loop, const struct model *model)
{
    if (!model->max_concurrent)
        return true;
    struct slot_queue *queue = slot->queue = open_queue(loop, model->queue_key);
    queue->limit = model->max_concurrent;
    slot->is_waiting = queue->taken >= queue->limit || !TAILQ_EMPTY(&queue->waiting);
    if (slot->is_waiting)
        TAILQ_INSERT_TAIL(&queue->waiting, slot, link);
    else
        queue->taken++;
    return !slot->is_waiting;
}

void slot_release(struct slot *slot)
{
    struct slot_queue *queue = slot->queue;
    if (!queue)
        return;
    slot->queue = NULL;
    task_cancel(&slot->grant);
    if (slot->is_waiting)
        TAILQ_REMOVE(&queue->waiting, slot, link);
    else
        queue->taken--;
    for (struct slot *next; queue->taken < queue->limit && (next = TAILQ_FIRST(&queue->waiting)); queue->taken++) {
        TAILQ_REMOVE(&queue->waiting, next, link);
        next->is_waiting = false;
        task_defer(&next->grant, queue->loop, next->on_granted, next->user);
    }
    if (queue->taken)
        return;
    map_remove(&queues, queue->key);
    arena_free(queue->arena);
}
