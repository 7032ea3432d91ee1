/* What the kernel refuses a DuckDB worker, whatever DuckDB itself would allow. */
#include "support.h"
#include "tool/duckdb/worker/sandbox.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum act { READ_FILE, WRITE_FILE, MAKE_SOCKET, SIGNAL_PARENT, START_PROCESS, REMOVE_FILE };
enum { NO_SANDBOX = -1, DONE = 0, REFUSED = 10, BROKEN };

static bool act(enum act what, const char *path, pid_t parent)
{
    switch (what) {
    case READ_FILE:
        return open(path, O_RDONLY) >= 0;
    case WRITE_FILE:
        return open(path, O_WRONLY) >= 0;
    case MAKE_SOCKET:
        return socket(AF_INET, SOCK_STREAM, 0) >= 0;
    case SIGNAL_PARENT:
        return !kill(parent, 0);
    case START_PROCESS:
        return fork() >= 0;
    default:
        return !unlink(path);
    }
}

static int outcome(int stage, enum act what, const char *path)
{
    pid_t parent = getpid(), child = fork();
    if (!child)
        _exit(stage != NO_SANDBOX && sandbox_enter(arena, stage) ? BROKEN : act(what, path, parent) ? DONE : REFUSED);
    int status;
    waitpid(child, &status, 0);
    return WIFEXITED(status) ? WEXITSTATUS(status) : BROKEN;
}

TEST(only_opening_may_read_a_file)
{
    char path[] = "/tmp/beseda-test-XXXXXX";
    int file = mkstemp(path);
    assert_true(file >= 0 && !close(file));
    for (enum act what = READ_FILE; what <= REMOVE_FILE; what++) {
        assert_int_equal(outcome(SANDBOX_SEALED, what, path), REFUSED);
        assert_int_equal(outcome(SANDBOX_OPENING, what, path), what == READ_FILE ? DONE : REFUSED);
        assert_int_equal(outcome(NO_SANDBOX, what, path), DONE);
    }
}

RUN_TESTS(cmocka_unit_test(only_opening_may_read_a_file))
