#include "process/child.h"
#include "support.h"

#include <errno.h>
#include <pthread.h>
#include <sys/wait.h>

static _Atomic bool is_cancelled;

/* It says nothing, as a reader does that is stuck in one page. */
static struct child *start_silent_child(void)
{
    is_cancelled = false;
    const struct child_options options = {.name = "a silent child",
                                          .program = "/bin/sleep",
                                          .command = "20",
                                          .max_message_bytes = 100,
                                          .is_cancelled = &is_cancelled};
    struct child *child;
    assert_null(child_start(arena, &options, &child));
    return child;
}

static void assert_ends_and_is_reaped(struct child *child, enum child_cause cause)
{
    struct slice message;
    struct child_ending ending;
    assert_false(child_await(child, &message, &ending));
    child_end(child);
    assert_int_equal(ending.cause, cause);
    assert_true(waitpid(-1, NULL, WNOHANG) < 0 && errno == ECHILD);
}

static void *cancel([[maybe_unused]] void *unused)
{
    is_cancelled = true;
    return NULL;
}

TEST(another_thread_cancels_a_child_that_says_nothing)
{
    struct child *child = start_silent_child();
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, cancel, NULL), 0);
    assert_ends_and_is_reaped(child, CHILD_CANCELLED);
    pthread_join(thread, NULL);
}

TEST(a_child_that_stays_silent_past_its_limit_is_killed)
{
    struct child *child = start_silent_child();
    child_limit_silence(child, 1);
    assert_ends_and_is_reaped(child, CHILD_SILENT);
}

RUN_TESTS(cmocka_unit_test(another_thread_cancels_a_child_that_says_nothing),
          cmocka_unit_test(a_child_that_stays_silent_past_its_limit_is_killed))
