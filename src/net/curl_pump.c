#include "net/curl_pump.h"

#include <stdlib.h>
#include <uv.h>

enum { MAX_IDLE_CONNECTIONS = 4096 };

struct curl_pump {
    struct loop *loop;
    CURLM *multi;
    struct timer timer;
    struct task at_once;
    void (*on_done)(void *transfer, CURLcode result);
};

struct watched_socket {
    uv_poll_t poll;
    curl_socket_t descriptor;
};

static void act(struct curl_pump *pump, curl_socket_t descriptor, int events)
{
    int ignored;
    curl_multi_socket_action(pump->multi, descriptor, events, &ignored);
    for (const CURLMsg *message; (message = curl_multi_info_read(pump->multi, &ignored));) {
        char *transfer;
        curl_easy_getinfo(message->easy_handle, CURLINFO_PRIVATE, &transfer);
        pump->on_done(transfer, message->data.result);
    }
}

static void on_socket_ready(uv_poll_t *poll, int status, int events)
{
    /* On an error libcurl must read the socket to learn the cause, and to get what arrived before it. */
    if (status < 0)
        events = UV_READABLE | UV_WRITABLE;
    struct curl_pump *pump = poll->data;
    act(pump, CONTAINER_OF(poll, struct watched_socket, poll)->descriptor,
        (events & UV_READABLE ? CURL_CSELECT_IN : 0) | (events & UV_WRITABLE ? CURL_CSELECT_OUT : 0));
    loop_run_tasks(pump->loop);
}

static int watch_socket([[maybe_unused]] CURL *easy, curl_socket_t descriptor, int wanted, void *data, void *known)
{
    struct curl_pump *pump = data;
    struct watched_socket *watched = known;
    if (wanted == CURL_POLL_REMOVE) {
        loop_close_handle(watched);
        return 0;
    }
    if (!watched) {
        watched = memory_zeroed(sizeof *watched);
        watched->descriptor = descriptor;
        if (uv_poll_init_socket(loop_uv(pump->loop), &watched->poll, descriptor)) {
            free(watched);
            return 0; /* the transfer then meets its deadline; an error here would end every transfer */
        }
        watched->poll.data = pump;
        curl_multi_assign(pump->multi, descriptor, watched);
    }
    uv_poll_start(&watched->poll,
                  (wanted & CURL_POLL_IN ? UV_READABLE : 0) | (wanted & CURL_POLL_OUT ? UV_WRITABLE : 0),
                  on_socket_ready);
    return 0;
}

static void on_timeout(void *data)
{
    struct curl_pump *pump = data;
    act(pump, CURL_SOCKET_TIMEOUT, 0);
    /* The loop's clock lags libcurl's, which does not ask again when it is woken too early. */
    long timeout_ms;
    if (!curl_multi_timeout(pump->multi, &timeout_ms) && timeout_ms >= 0)
        timer_start(&pump->timer, pump->loop, timeout_ms ? timeout_ms : 1, on_timeout, pump);
}

static int set_timeout([[maybe_unused]] CURLM *multi, long timeout_ms, void *data)
{
    struct curl_pump *pump = data;
    if (timeout_ms < 0)
        timer_stop(&pump->timer);
    else if (timeout_ms == 0)
        task_defer(&pump->at_once, pump->loop, on_timeout, pump);
    else
        timer_start(&pump->timer, pump->loop, timeout_ms, on_timeout, pump);
    return 0;
}

struct curl_pump *curl_pump_new(struct loop *loop, void (*on_done)(void *transfer, CURLcode result))
{
    struct curl_pump *pump = memory_zeroed(sizeof *pump);
    *pump = (struct curl_pump){.loop = loop, .multi = curl_multi_init(), .on_done = on_done};
    curl_multi_setopt(pump->multi, CURLMOPT_SOCKETFUNCTION, watch_socket);
    curl_multi_setopt(pump->multi, CURLMOPT_SOCKETDATA, pump);
    curl_multi_setopt(pump->multi, CURLMOPT_TIMERFUNCTION, set_timeout);
    curl_multi_setopt(pump->multi, CURLMOPT_TIMERDATA, pump);
    curl_multi_setopt(pump->multi, CURLMOPT_MAXCONNECTS, (long)MAX_IDLE_CONNECTIONS);
    return pump;
}

void curl_pump_free(struct curl_pump *pump)
{
    curl_multi_cleanup(pump->multi);
    timer_close(&pump->timer);
    task_cancel(&pump->at_once);
    free(pump);
}

void curl_pump_add(struct curl_pump *pump, CURL *easy)
{
    curl_multi_add_handle(pump->multi, easy);
}

void curl_pump_remove(struct curl_pump *pump, CURL *easy)
{
    curl_multi_remove_handle(pump->multi, easy);
}
