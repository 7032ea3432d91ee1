#include "process/parent.h"

#include "base/file.h"
#include "process/sandbox.h"

#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

static struct lines received;

void parent_attach(const char *name, enum parent_tie tie)
{
    closefrom(CHILD_FILE + 1); /* what the program opens for every command */
    prctl(PR_SET_NAME, name);
    prctl(PR_SET_PDEATHSIG, tie == PARENT_DIES_TOGETHER ? SIGKILL : 0);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    /* A service manager may signal every process at once, and work must outlast that: the server says when to go. */
    signal(SIGTERM, SIG_IGN);
}

void parent_send(const json *message)
{
    struct arena *arena = arena_new();
    struct buffer line = {0};
    json_write(&line, message);
    buffer_add_byte(&line, '\n');
    [[maybe_unused]] const struct error *error = file_write_all(arena, CHILD_SOCKET, "", buffer_slice(&line));
    buffer_free(&line);
    arena_free(arena);
}

bool parent_read(void)
{
    char block[65536];
    ssize_t count = read(CHILD_SOCKET, block, sizeof block);
    if (count > 0)
        lines_add(&received, (struct slice){block, count});
    return count > 0;
}

json *parent_next(struct arena *arena)
{
    struct slice line;
    if (!lines_next(&received, &line))
        return NULL;
    json *message = json_parse_or_null(arena, line);
    return message ? message : json_new_object(arena);
}

json *parent_receive(struct arena *arena)
{
    json *message;
    while (!(message = parent_next(arena)))
        if (!parent_read())
            _exit(0);
    return message;
}

void parent_serve_copies(void)
{
    for (;;) {
        int socket = -1;
        if (wire_receive(CHILD_SOCKET, (struct iovec){.iov_base = &(char){0}, .iov_len = 1}, SCM_RIGHTS,
                         (struct iovec){.iov_base = &socket, .iov_len = sizeof socket}) <= 0)
            _exit(0);
        /* fork() cannot make the copy a child of the server, which must be able to kill and reap it. */
        if (socket >= 0 && !syscall(SYS_clone, SANDBOX_COPY_FLAGS, 0, 0, 0, 0)) {
            /* An empty line is no message, but tells the server which process this is. */
            if (write(socket, "\n", 1) < 0 || dup2(socket, CHILD_SOCKET) < 0 || dup2(socket, STDERR_FILENO) < 0)
                _exit(1);
            close(socket);
            prctl(PR_SET_PDEATHSIG, SIGKILL);
            return;
        }
        close(socket);
    }
}
