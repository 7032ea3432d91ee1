/* What the kernel refuses a child, whatever the code in it would allow. */
#include "process/sandbox.h"
#include "support.h"

#include <fcntl.h>
#include <linux/landlock.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum act { READ_FILE, WRITE_FILE, MAKE_SOCKET, MAKE_LOCAL_SOCKET, SIGNAL_PARENT, START_PROCESS, REMOVE_FILE };
enum { DONE = 0, REFUSED = 10, BROKEN };

static pid_t parent;

static bool act(enum act what, const char *path)
{
    switch (what) {
    case READ_FILE:
        return open(path, O_RDONLY) >= 0;
    case WRITE_FILE:
        return open(path, O_WRONLY) >= 0;
    case MAKE_SOCKET:
        return socket(AF_INET, SOCK_STREAM, 0) >= 0;
    case MAKE_LOCAL_SOCKET:
        return socket(AF_UNIX, SOCK_STREAM, 0) >= 0;
    case SIGNAL_PARENT:
        return !kill(parent, 0);
    case START_PROCESS:
        return fork() >= 0;
    default:
        return !unlink(path);
    }
}

static int status_of(pid_t child)
{
    int status;
    waitpid(child, &status, 0);
    return WIFEXITED(status) ? WEXITSTATUS(status) : BROKEN;
}

/* Without rights there is no sandbox. */
static int outcome(const unsigned *rights, enum act what, const char *path)
{
    pid_t child = fork();
    if (!child)
        _exit(rights && sandbox_enter(arena, *rights) ? BROKEN : act(what, path) ? DONE : REFUSED);
    return status_of(child);
}

static const char *new_file(void)
{
    char *path = text_copy(arena, "/tmp/beseda-test-XXXXXX");
    int file = mkstemp(path);
    assert_true(file >= 0 && !close(file));
    return path;
}

TEST(each_right_allows_only_its_own_act)
{
    static const struct {
        unsigned rights;
        int allowed;
    } rows[] = {
        {SANDBOX_SEALED, -1}, {SANDBOX_READ_FILES, READ_FILE}, {SANDBOX_NETWORK, MAKE_SOCKET}, {SANDBOX_COPY, -1}};
    const char *path = new_file();
    parent = getpid();
    for (enum act what = READ_FILE; what <= REMOVE_FILE; what++) {
        EACH_ROW (row, rows)
            assert_int_equal(outcome(&row->rights, what, path), (int)what == row->allowed ? DONE : REFUSED);
        assert_int_equal(outcome(NULL, what, path), DONE);
    }
}

TEST(a_confined_child_reads_only_the_listed_files)
{
    if (syscall(SYS_landlock_create_ruleset, NULL, 0, LANDLOCK_CREATE_RULESET_VERSION) < 0)
        skip();
    const char *const paths[] = {new_file(), new_file()};
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        pid_t child = fork();
        if (!child)
            _exit(sandbox_confine_files(arena, paths, 1) ? BROKEN : act(READ_FILE, paths[i]) ? DONE : REFUSED);
        assert_int_equal(status_of(child), i ? REFUSED : DONE);
        unlink(paths[i]);
    }
}

RUN_TESTS(cmocka_unit_test(each_right_allows_only_its_own_act),
          cmocka_unit_test(a_confined_child_reads_only_the_listed_files))
