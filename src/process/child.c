#include "process/child.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/log.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>
#include <uv.h>

enum { CHECK_MS = 250, LAST_WORDS_BYTES = 4000, BLOCK_BYTES = 65536 };

struct child {
    const char *name;
    size_t max_message_bytes;
    const _Atomic bool *is_cancelled;
    pid_t pid; /* 0 for a copy that has not spoken yet */
    int socket;
    enum { RUNNING, KILLED, REAPED } state;
    struct child_ending ending;

    struct lines received;
    struct buffer unsent, last_words;
    size_t sent_bytes;

    int64_t cpu_deadline_ms, next_check_ms;
    /* Silence is counted in checks and not in time, so that a stall of our own is not taken for one of the child. */
    int64_t silent_checks, max_silent_checks;

    struct loop *loop;              /* NULL unless it is watched */
    struct child_listener listener; /* zeroed by child_end */
    uv_poll_t *poll;
    int polled_events;
    struct timer check;
};

/* Starting */

static char **environment_of(struct arena *arena, const struct child_options *options)
{
    LIST(char *) kept = {0};
    const char *folder = options->library_folder ? options->library_folder : getenv("LD_LIBRARY_PATH");
    if (folder)
        LIST_PUSH(arena, kept, text_format(arena, "LD_LIBRARY_PATH=%s", folder));
    for (const char *const *start = options->kept_variables; start && *start; start++)
        for (char **entry = environ; *entry; entry++)
            if (text_starts_with(*entry, *start))
                LIST_PUSH(arena, kept, *entry);
#ifdef __SANITIZE_ADDRESS__
    LIST_PUSH(arena, kept, "ASAN_OPTIONS=allocator_may_return_null=1:quarantine_size_mb=16");
#endif
    LIST_PUSH(arena, kept, NULL);
    return kept.items;
}

static int spawn(struct arena *arena, const struct child_options *options, int socket, pid_t *pid)
{
    char *words[] = {"beseda", (char *)options->command, (char *)options->argument, NULL};
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, socket, CHILD_SOCKET);
    posix_spawn_file_actions_adddup2(&actions, socket, STDERR_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    posix_spawn_file_actions_adddup2(&actions, options->file ? options->file : STDOUT_FILENO, CHILD_FILE);
    posix_spawn_file_actions_addclosefrom_np(&actions, CHILD_FILE + 1);
    /* In a session of its own it has no terminal, so Ctrl-C leaves its work to be finished while the server drains. */
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);
    const char *program = options->program ? options->program : "/proc/self/exe";
    int failure = posix_spawn(pid, program, &actions, &attributes, words, environment_of(arena, options));
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return failure;
}

/* The first socket is ours. The kernel names the sender of what comes through it, which is how a copy becomes known. */
static int open_sockets(int sockets[2])
{
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets))
        return -1;
    fcntl(sockets[0], F_SETFL, O_NONBLOCK);
    setsockopt(sockets[0], SOL_SOCKET, SO_PASSCRED, &(int){1}, sizeof(int));
    return 0;
}

static struct error *finish_start(struct arena *arena, struct child child, const int sockets[2], int failure,
                                  struct child **out)
{
    close(sockets[1]);
    if (failure) {
        close(sockets[0]);
        errno = failure;
        return file_error(arena, "start", child.name);
    }
    child.socket = sockets[0];
    *out = memory_zeroed(sizeof **out);
    **out = child;
    return NULL;
}

struct error *child_start(struct arena *arena, const struct child_options *options, struct child **out)
{
    struct child child = {
        .name = options->name, .max_message_bytes = options->max_message_bytes, .is_cancelled = options->is_cancelled};
    int sockets[2];
    if (open_sockets(sockets))
        return file_error(arena, "start", child.name);
    int failure = spawn(arena, options, sockets[1], &child.pid);
    return finish_start(arena, child, sockets, failure, out);
}

struct error *child_copy(struct arena *arena, struct child *original, struct child **out)
{
    struct child child = {.name = original->name, .max_message_bytes = original->max_message_bytes};
    int sockets[2];
    if (open_sockets(sockets))
        return file_error(arena, "start", child.name);
    union wire_control control = {
        .header = {.cmsg_len = CMSG_LEN(sizeof(int)), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS}};
    memcpy(CMSG_DATA(&control.header), &sockets[1], sizeof(int));
    const struct msghdr message = {.msg_iov = &(struct iovec){.iov_base = "\n", .iov_len = 1},
                                   .msg_iovlen = 1,
                                   .msg_control = &control,
                                   .msg_controllen = CMSG_SPACE(sizeof(int))};
    int failure = sendmsg(original->socket, &message, MSG_NOSIGNAL) < 0 ? errno : 0;
    return finish_start(arena, child, sockets, failure, out);
}

/* Ending */

/* A copy that has not spoken yet is killed when it does. */
static void kill_for(struct child *child, enum child_cause cause, const char *words)
{
    if (child->state != RUNNING)
        return;
    child->state = KILLED;
    child->ending = (struct child_ending){.cause = cause, .words = words};
    if (child->pid)
        kill(child->pid, SIGKILL);
}

/* The kernel closes a process's socket after it has freed its memory, so once that is seen this does not wait. */
static void reap(struct child *child)
{
    kill_for(child, CHILD_DIED, NULL);
    int status = 0;
    while (child->pid && waitpid(child->pid, &status, 0) < 0 && errno == EINTR)
        continue;
    if (!child->ending.words)
        child->ending.words = WIFSIGNALED(status) ? sigdescr_np(WTERMSIG(status)) : NULL;
    if (!child->ending.words)
        child->ending.words = "it exited";
    child->state = REAPED;
}

static void free_child(struct child *child)
{
    if (child->last_words.length) {
        struct arena *arena = arena_new();
        log_warning("%s printed: %s", child->name,
                    text_excerpt(arena, buffer_slice(&child->last_words), LAST_WORDS_BYTES));
        arena_free(arena);
    }
    loop_close_handle(child->poll);
    timer_close(&child->check);
    close(child->socket);
    buffer_free(&child->received.bytes);
    buffer_free(&child->unsent);
    buffer_free(&child->last_words);
    free(child);
}

void child_end(struct child *child)
{
    if (!child)
        return;
    kill_for(child, CHILD_DIED, NULL);
    child->listener = (struct child_listener){0};
    if (child->loop)
        return;
    if (child->state != REAPED)
        reap(child);
    free_child(child);
}

/* Limits */

static int64_t cpu_used_ms(const struct child *child)
{
    clockid_t clock;
    struct timespec used;
    if (!child->pid || clock_getcpuclockid(child->pid, &clock) || clock_gettime(clock, &used))
        return 0;
    return used.tv_sec * SECOND_MS + used.tv_nsec / 1000000;
}

static void check_limits(struct child *child)
{
    if (child->cpu_deadline_ms && cpu_used_ms(child) > child->cpu_deadline_ms)
        kill_for(child, CHILD_OVER_CPU, "it ran too long");
    if (child->max_silent_checks && ++child->silent_checks > child->max_silent_checks)
        kill_for(child, CHILD_SILENT, "it stopped answering");
}

static void schedule_check(struct child *child);

static void on_check(void *data)
{
    struct child *child = data;
    child->next_check_ms = 0;
    check_limits(child);
    schedule_check(child);
}

static void schedule_check(struct child *child)
{
    if (child->next_check_ms || child->state != RUNNING || !(child->cpu_deadline_ms || child->max_silent_checks))
        return;
    child->next_check_ms = clock_steady_ms() + CHECK_MS;
    if (child->loop)
        timer_start(&child->check, child->loop, CHECK_MS, on_check, child);
}

void child_limit_cpu(struct child *child, int64_t cpu_ms)
{
    child->cpu_deadline_ms = cpu_ms ? cpu_used_ms(child) + cpu_ms : 0;
    schedule_check(child);
}

void child_limit_silence(struct child *child, int64_t silence_ms)
{
    child->silent_checks = 0;
    child->max_silent_checks = (silence_ms + CHECK_MS - 1) / CHECK_MS;
    schedule_check(child);
}

/* Talking */

static void on_polled(uv_poll_t *handle, int status, int events);

static void poll_for_what_is_needed(struct child *child)
{
    int events = UV_READABLE | (child->unsent.length ? UV_WRITABLE : 0);
    if (child->poll && events != child->polled_events)
        uv_poll_start(child->poll, child->polled_events = events, on_polled);
}

static void send_unsent(struct child *child)
{
    if (!child->unsent.length)
        return;
    ssize_t count = send(child->socket, child->unsent.data + child->sent_bytes,
                         child->unsent.length - child->sent_bytes, MSG_NOSIGNAL);
    child->sent_bytes += count > 0 ? count : 0;
    /* After a failed write, reading shows the end. */
    if (child->sent_bytes == child->unsent.length || (count < 0 && errno != EAGAIN)) {
        buffer_free(&child->unsent);
        child->sent_bytes = 0;
    }
}

void child_send(struct child *child, const json *message)
{
    json_write(&child->unsent, message);
    buffer_add_byte(&child->unsent, '\n');
    send_unsent(child);
    poll_for_what_is_needed(child);
}

/* Reads once, and reaps the child at the end of its stream. */
static void receive(struct child *child)
{
    char block[BLOCK_BYTES];
    struct ucred sender = {0};
    ssize_t count = wire_receive(child->socket, (struct iovec){.iov_base = block, .iov_len = sizeof block},
                                 SCM_CREDENTIALS, (struct iovec){.iov_base = &sender, .iov_len = sizeof sender});
    if (count <= 0) {
        if (!count || (errno != EAGAIN && errno != EINTR))
            reap(child);
        return;
    }
    if (!child->pid && (child->pid = sender.pid) && child->state == KILLED)
        kill(child->pid, SIGKILL);
    child->silent_checks = 0;
    if (child->received.bytes.length > child->max_message_bytes)
        kill_for(child, CHILD_MESSAGE_TOO_LARGE, "it sent too much");
    else
        lines_add(&child->received, (struct slice){block, count});
}

static bool next_message(struct child *child, struct slice *out)
{
    while (lines_next(&child->received, out)) {
        if (*out->data == '{' && child->state == RUNNING)
            return true;
        if (*out->data != '{' && out->length && child->last_words.length < LAST_WORDS_BYTES)
            buffer_format(&child->last_words, "%.*s\n", LAST_WORDS_BYTES, out->data);
    }
    return false;
}

static void on_polled(uv_poll_t *handle, int status, int events)
{
    struct child *child = handle->data;
    if (status < 0) /* libuv has stopped polling, though what the child wrote last may still be unread */
        child->polled_events = 0;
    send_unsent(child);
    if (status < 0 || events & UV_READABLE)
        receive(child);
    for (struct slice message; next_message(child, &message);)
        child->listener.on_message(child->listener.user, message);
    if (child->state != REAPED) {
        poll_for_what_is_needed(child);
        return;
    }
    struct child_listener listener = child->listener;
    struct child_ending ending = child->ending;
    loop_release(child->loop);
    free_child(child);
    if (listener.on_end)
        listener.on_end(listener.user, ending);
}

void child_watch(struct child *child, struct loop *loop, struct child_listener listener)
{
    child->loop = loop;
    child->listener = listener;
    child->poll = memory_zeroed(sizeof *child->poll);
    if (uv_poll_init(loop_uv(loop), child->poll, child->socket))
        abort();
    child->poll->data = child;
    loop_hold(loop);
    poll_for_what_is_needed(child);
    on_check(child);
}

bool child_await(struct child *child, struct slice *message, struct child_ending *ending)
{
    while (!next_message(child, message)) {
        if (child->state == REAPED) {
            *ending = child->ending;
            return false;
        }
        if (child->is_cancelled && *child->is_cancelled)
            kill_for(child, CHILD_CANCELLED, "it was cancelled");
        poll(&(struct pollfd){.fd = child->socket, .events = POLLIN | (child->unsent.length ? POLLOUT : 0)}, 1,
             CHECK_MS);
        send_unsent(child);
        receive(child);
        if (clock_steady_ms() >= child->next_check_ms)
            on_check(child);
    }
    return true;
}
