#include "telephony/process.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/metrics.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>
#include <uv.h>

/* Silence is counted in checks and not in time, so that a stall of our own is not taken for one of the process. */
enum { MAX_SILENT_CHECKS = 10, FIRST_RESTART_MS = 50, LONGEST_RESTART_MS = 5 * SECOND_MS, LOWEST_RTP_PORT = 1024 };

struct sip_process {
    struct arena *arena;
    struct loop *loop;
    struct sip_process_options options;
    json *start;
    const char *address; /* as it was first bound */
    uv_process_t *child;
    uv_pipe_t *socket;
    struct buffer pending;
    struct timer timer;
    unsigned silent_checks;
    int64_t started_at_ms, restart_delay_ms;
    bool is_ready, is_stopping, has_settled;
    struct error *first_failure;
    LIST_HEAD(, sip_listener) listeners;
};

METRIC(restarts, METRIC_COUNTER, "beseda_sip_restarts_total", "Times that the SIP process died or hung.");

struct writing {
    uv_write_t request;
    struct buffer line;
};

static void on_written(uv_write_t *request, [[maybe_unused]] int status)
{
    struct writing *writing = (struct writing *)request;
    buffer_free(&writing->line);
    free(writing);
}

static void write_message(struct sip_process *process, const json *message)
{
    struct writing *writing = memory_zeroed(sizeof *writing);
    json_write(&writing->line, message);
    buffer_add_byte(&writing->line, '\n');
    uv_buf_t bytes = {writing->line.data, writing->line.length};
    if (uv_write(&writing->request, (uv_stream_t *)process->socket, &bytes, 1, on_written))
        on_written(&writing->request, 0);
}

void sip_process_send(struct sip_process *process, const json *message)
{
    if (sip_process_address(process))
        write_message(process, message);
}

void sip_process_tell(struct sip_process *process, const char *type, const char *id, const char *const *texts)
{
    struct arena *arena = arena_new();
    sip_process_send(process, control_message_of(arena, type, id, texts));
    arena_free(arena);
}

static void broadcast(struct sip_process *process, const json *message)
{
    struct sip_listener *listener;
    LIST_FOREACH (listener, &process->listeners, link)
        listener->on_message(listener, message);
}

static void note_failure(struct sip_process *process, const char *words)
{
    if (process->address)
        log_error("the SIP process cannot start: %s", words);
    else if (!process->first_failure)
        process->first_failure = error_new(process->arena, ERROR_UNAVAILABLE, "--sip: %s", words);
}

static void on_message(void *data, const json *message)
{
    struct sip_process *process = data;
    const char *type = json_get_text(message, "type");
    process->silent_checks = 0;
    if (text_equal(type, "ready")) {
        process->is_ready = process->has_settled = true;
        if (!process->address)
            process->address = text_copy(process->arena, json_get_text(message, "address"));
        json_set_text(process->arena, process->start, "listen", process->address);
    }
    if (text_equal(type, "failed")) {
        note_failure(process, json_get_text(message, "error"));
        uv_process_kill(process->child, SIGKILL);
    } else if (text_equal(type, "stranger")) {
        log_warning("a call from %s over %s was refused: no trunk has that host, or has it in allow_from",
                    json_get_text(message, "source"), json_get_text(message, "transport"));
    } else if (!text_equal(type, "alive")) {
        broadcast(process, message);
    }
}

static void give_room([[maybe_unused]] uv_handle_t *handle, [[maybe_unused]] size_t wanted, uv_buf_t *room)
{
    static char bytes[16384];
    *room = (uv_buf_t){bytes, sizeof bytes};
}

static void on_read(uv_stream_t *stream, ssize_t length, const uv_buf_t *bytes)
{
    struct sip_process *process = stream->data;
    if (length > 0)
        control_receive(&process->pending, (struct slice){bytes->base, length}, on_message, process);
}

static void spawn(void *data);

static void note_end(struct sip_process *process, const char *how)
{
    loop_close_handle(process->child);
    loop_close_handle(process->socket);
    process->child = NULL;
    process->socket = NULL;
    buffer_free(&process->pending);
    timer_stop(&process->timer);
    process->is_ready = false;
    process->has_settled = true;
    if (!process->address)
        note_failure(process, how);
    if (!process->address || process->is_stopping)
        return;
    log_error("the SIP process is started again, and its calls are lost: %s", how);
    METRIC_ADD(restarts, 1);
    struct arena *arena = arena_new();
    broadcast(process, control_message(arena, "gone", NULL));
    arena_free(arena);
    bool was_brief = loop_now_ms(process->loop) - process->started_at_ms < MINUTE_MS;
    process->restart_delay_ms =
        MIN(LONGEST_RESTART_MS, MAX(FIRST_RESTART_MS, was_brief ? 2 * process->restart_delay_ms : 0));
    timer_start(&process->timer, process->loop, process->restart_delay_ms, spawn, process);
}

static void on_exited(uv_process_t *child, [[maybe_unused]] int64_t status, int signal_number)
{
    note_end(child->data, signal_number ? strsignal(signal_number) : "it exited");
}

static void check(void *data)
{
    struct sip_process *process = data;
    if (++process->silent_checks > MAX_SILENT_CHECKS)
        uv_process_kill(process->child, SIGKILL);
    timer_start(&process->timer, process->loop, SECOND_MS, check, process);
}

/* It reads what strangers send, so it gets none of the server's secrets but its trunks' own. */
static char **environment_for_worker(struct arena *arena)
{
    LIST(char *) kept = {0};
    for (char **entry = environ; *entry; entry++)
        if (text_starts_with(*entry, "SSL_CERT_") || text_starts_with(*entry, "LD_LIBRARY_PATH="))
            LIST_PUSH(arena, kept, *entry);
    LIST_PUSH(arena, kept, NULL);
    return kept.items;
}

static void spawn(void *data)
{
    struct sip_process *process = data;
    struct arena *arena = arena_new();
    process->child = memory_zeroed(sizeof *process->child);
    process->socket = memory_zeroed(sizeof *process->socket);
    uv_pipe_init(loop_uv(process->loop), process->socket, false);
    uv_stdio_container_t streams[] = {
        [CONTROL_SOCKET] = {UV_CREATE_PIPE | UV_READABLE_PIPE | UV_WRITABLE_PIPE, {(uv_stream_t *)process->socket}},
        [STDOUT_FILENO] = {UV_IGNORE},
        [STDERR_FILENO] = {UV_INHERIT_FD, {.fd = STDERR_FILENO}}};
    /* In a session of its own it has no terminal, so Ctrl-C leaves its calls to be drained. */
    int failure = uv_spawn(loop_uv(process->loop), process->child,
                           &(uv_process_options_t){.exit_cb = on_exited,
                                                   .file = "/proc/self/exe",
                                                   .args = (char *[]){"beseda", CONTROL_COMMAND, NULL},
                                                   .env = environment_for_worker(arena),
                                                   .flags = UV_PROCESS_DETACHED,
                                                   .stdio_count = COUNT_OF(streams),
                                                   .stdio = streams});
    arena_free(arena);
    process->child->data = process->socket->data = process;
    process->started_at_ms = loop_now_ms(process->loop);
    process->silent_checks = 0;
    if (failure) {
        note_end(process, uv_strerror(failure));
        return;
    }
    uv_read_start((uv_stream_t *)process->socket, give_room, on_read);
    write_message(process, process->start);
    check(process);
}

struct sip_process *sip_process_new(struct arena *arena, struct loop *loop, const struct sip_process_options *options)
{
    struct sip_process *process = ARENA_NEW(arena, struct sip_process);
    *process = (struct sip_process){arena, loop, *options};
    return process;
}

static const char *reachable(struct arena *arena, const char *server)
{
    const char *port = strrchr(server, ':');
    return text_starts_with(server, "0.0.0.0:") ? text_format(arena, "127.0.0.1%s", port)
           : text_starts_with(server, "[::]:")  ? text_format(arena, "[::1]%s", port)
                                                : server;
}

struct error *sip_process_start(struct sip_process *process, const char *server)
{
    struct arena *arena = process->arena;
    char *rest = text_copy(arena, process->options.rtp_ports);
    int64_t first, last;
    if (!text_to_integer(strsep(&rest, "-"), &first) || !rest || !text_to_integer(rest, &last) ||
        first < LOWEST_RTP_PORT || last <= first || last > UINT16_MAX)
        return error_new(arena, ERROR_INVALID, "--rtp-ports must be a range from 1024 up, such as 10000-20000");
    process->start =
        control_message_of(arena, "start", NULL,
                           CONTROL_TEXTS("listen", process->options.listen, "server", reachable(arena, server),
                                         "certificate", process->options.certificate));
    json_set_integer(arena, process->start, "first_port", first);
    json_set_integer(arena, process->start, "last_port", last);
    spawn(process);
    loop_run_until(process->loop, &process->has_settled);
    return process->first_failure;
}

void sip_process_drain(struct sip_process *process)
{
    if (process)
        broadcast(process, control_message(process->arena, "draining", NULL));
}

void sip_process_stop(struct sip_process *process)
{
    if (!process)
        return;
    process->is_stopping = true;
    process->is_ready = false;
    if (process->child)
        write_message(process, control_message(process->arena, "stop", NULL));
    while (process->child) {
        process->has_settled = false;
        loop_run_until(process->loop, &process->has_settled);
    }
    timer_close(&process->timer);
}

const char *sip_process_address(const struct sip_process *process)
{
    return process && process->is_ready ? process->address : NULL;
}

void sip_process_listen(struct sip_process *process, struct sip_listener *listener)
{
    LIST_INSERT_HEAD(&process->listeners, listener, link);
}

void sip_process_forget(struct sip_listener *listener)
{
    LIST_REMOVE(listener, link);
}
