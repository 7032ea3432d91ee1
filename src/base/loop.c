#include "base/loop.h"

#include <assert.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <uv.h>

struct loop {
    uv_loop_t uv;
    uv_prepare_t before_waiting;
    size_t holds;
    const bool *done;
    TAILQ_HEAD(, task) tasks;
    LIST_HEAD(, wakeup) wakeups;
    uv_async_t wake_up;
    _Atomic bool is_pending;
};

static void defer_pending_wakeups(struct loop *loop)
{
    struct wakeup *wakeup;
    LIST_FOREACH (wakeup, &loop->wakeups, link)
        if (atomic_exchange(&wakeup->is_pending, false))
            task_defer(&wakeup->task, loop, wakeup->task.run, wakeup->task.user);
}

void loop_run_tasks(struct loop *loop)
{
    if (loop->is_pending && atomic_exchange(&loop->is_pending, false))
        defer_pending_wakeups(loop);
    for (struct task *task; (task = TAILQ_FIRST(&loop->tasks));) {
        task_cancel(task);
        task->run(task->user);
    }
}

static void prepare_to_wait(uv_prepare_t *handle)
{
    struct loop *loop = CONTAINER_OF(handle, struct loop, before_waiting);
    loop_run_tasks(loop);
    if (loop->done && *loop->done)
        uv_stop(&loop->uv);
}

static void on_wake_up(uv_async_t *handle)
{
    loop_run_tasks(CONTAINER_OF(handle, struct loop, wake_up));
}

struct loop *loop_new(void)
{
    struct loop *loop = memory_zeroed(sizeof *loop);
    if (uv_loop_init(&loop->uv))
        abort();
    TAILQ_INIT(&loop->tasks);
    uv_prepare_init(&loop->uv, &loop->before_waiting);
    uv_prepare_start(&loop->before_waiting, prepare_to_wait);
    uv_async_init(&loop->uv, &loop->wake_up, on_wake_up);
    return loop;
}

void loop_free(struct loop *loop)
{
    if (!loop)
        return;
    while (loop->holds)
        uv_run(&loop->uv, UV_RUN_ONCE);
    loop_run_tasks(loop);
    uv_close((uv_handle_t *)&loop->before_waiting, NULL);
    uv_close((uv_handle_t *)&loop->wake_up, NULL);
    uv_run(&loop->uv, UV_RUN_NOWAIT);
    [[maybe_unused]] int busy = uv_loop_close(&loop->uv);
    assert(!busy && "a handle was left open");
    free(loop);
}

void loop_hold(struct loop *loop)
{
    loop->holds++;
}

void loop_release(struct loop *loop)
{
    loop->holds--;
}

void loop_run_until(struct loop *loop, const bool *done)
{
    loop->done = done;
    while (!*done)
        uv_run(&loop->uv, UV_RUN_DEFAULT);
    loop->done = NULL;
}

void loop_run_once(struct loop *loop)
{
    uv_run(&loop->uv, UV_RUN_NOWAIT);
}

struct uv_loop_s *loop_uv(struct loop *loop)
{
    return &loop->uv;
}

int64_t loop_now_ms(struct loop *loop)
{
    return (int64_t)uv_now(&loop->uv);
}

void task_defer(struct task *task, struct loop *loop, void (*run)(void *user), void *user)
{
    task->run = run;
    task->user = user;
    if (!task->queued_on)
        TAILQ_INSERT_TAIL(&loop->tasks, task, link);
    task->queued_on = loop;
}

void task_cancel(struct task *task)
{
    if (task->queued_on)
        TAILQ_REMOVE(&task->queued_on->tasks, task, link);
    task->queued_on = NULL;
}

void wakeup_open(struct wakeup *wakeup, struct loop *loop, void (*run)(void *user), void *user)
{
    *wakeup = (struct wakeup){{run, user}, loop};
    LIST_INSERT_HEAD(&loop->wakeups, wakeup, link);
}

void wakeup_send(struct wakeup *wakeup)
{
    wakeup->is_pending = true;
    wakeup->loop->is_pending = true;
    uv_async_send(&wakeup->loop->wake_up);
}

void wakeup_close(struct wakeup *wakeup)
{
    task_cancel(&wakeup->task);
    LIST_REMOVE(wakeup, link);
}

static void fire_timer(uv_timer_t *handle)
{
    struct timer *timer = handle->data;
    timer->fire(timer->user);
}

void timer_start(struct timer *timer, struct loop *loop, int64_t delay_ms, void (*fire)(void *user), void *user)
{
    if (!timer->handle) {
        timer->handle = memory_zeroed(sizeof *timer->handle);
        uv_timer_init(&loop->uv, timer->handle);
    }
    timer->handle->data = timer;
    timer->fire = fire;
    timer->user = user;
    uv_timer_start(timer->handle, fire_timer, delay_ms > 0 ? delay_ms : 0, 0);
}

void timer_stop(struct timer *timer)
{
    if (timer->handle)
        uv_timer_stop(timer->handle);
}

void timer_close(struct timer *timer)
{
    loop_close_handle(timer->handle);
    timer->handle = NULL;
}

static void free_handle(uv_handle_t *handle)
{
    free(handle);
}

void loop_close_handle(void *handle)
{
    if (handle)
        uv_close(handle, free_handle);
}
