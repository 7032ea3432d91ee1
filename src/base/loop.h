/* The event loop that owns all conversations, so that dialog code needs no locks. Nothing may block it. */
#pragma once
#include "base/arena.h"

#include <sys/queue.h>

struct loop;
struct uv_loop_s;

struct loop *loop_new(void);

/* Everything on the loop must have been closed, or be under a hold. */
void loop_free(struct loop *loop);

/* For what winds down after its owner has gone: loop_free runs the loop until every hold is released. */
void loop_hold(struct loop *loop);
void loop_release(struct loop *loop);

/* Runs until a callback sets *done. */
void loop_run_until(struct loop *loop, const bool *done);

/* Runs what is ready, without waiting. */
void loop_run_once(struct loop *loop);

struct uv_loop_s *loop_uv(struct loop *loop);

/* Monotonic, and the same throughout one pass of the loop. */
int64_t loop_now_ms(struct loop *loop);

/* A call that runs once the current callback has returned, before the loop waits again. A zeroed one is idle. */
struct task {
    void (*run)(void *user);
    void *user;
    struct loop *queued_on;
    TAILQ_ENTRY(task) link;
};

/* A task that is already queued keeps its place. */
void task_defer(struct task *task, struct loop *loop, void (*run)(void *user), void *user);
void task_cancel(struct task *task);

/* A task that another thread may defer. */
struct wakeup {
    struct task task;
    struct loop *loop;
    _Atomic bool is_pending;
    LIST_ENTRY(wakeup) link;
};

void wakeup_open(struct wakeup *wakeup, struct loop *loop, void (*run)(void *user), void *user);

/* From any thread. Several sends may run it once. */
void wakeup_send(struct wakeup *wakeup);

/* No thread may still send it. */
void wakeup_close(struct wakeup *wakeup);

/*
 * For the very end of a libuv callback. A busy pass of the loop is long, and what was deferred or sent need not
 * wait for it.
 */
void loop_run_tasks(struct loop *loop);

/* A one-shot timer. A zeroed one is idle, and its owner may be freed as soon as timer_close returns. */
struct timer {
    void (*fire)(void *user);
    void *user;
    struct uv_timer_s *handle;
};

/* Replaces an earlier start. */
void timer_start(struct timer *timer, struct loop *loop, int64_t delay_ms, void (*fire)(void *user), void *user);
void timer_stop(struct timer *timer);
void timer_close(struct timer *timer);

/* Closes a libuv handle that came from memory_zeroed, and frees it when libuv is done. Accepts NULL. */
void loop_close_handle(void *handle);
