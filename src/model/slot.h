/* A model's limit on requests at once. Those beyond it wait in order. For the loop only. */
#pragma once
#include "model/model.h"

/* Zero it and set the first two. */
struct slot {
    void (*on_granted)(void *user);
    void *user;

    struct slot_queue *queue;
    bool is_waiting;
    struct task grant;
    TAILQ_ENTRY(slot) link;
};

/* True if the request may go at once. If not, on_granted runs later, unless the slot is released. */
bool slot_take(struct slot *slot, struct loop *loop, const struct model *model);

/* Accepts one that is held, awaited or was never taken. */
void slot_release(struct slot *slot);
