#include "scenario/script/watchdog.h"

#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdlib.h>
#include <time.h>
#include <ucontext.h>
#include <unistd.h>

enum { RETRY_NS = 1000000 };

static _Thread_local sigjmp_buf *volatile way_out;
static _Thread_local volatile sig_atomic_t pauses;

/* The linker's bounds of the program's own code, which includes QuickJS. */
extern const char program_start[] __asm__("__executable_start"), program_end[] __asm__("etext");

/* The C library may be holding a lock, so there the next tick is awaited. */
static bool is_in_program(const ucontext_t *context)
{
#ifdef __aarch64__
    uintptr_t address = context->uc_mcontext.pc;
#else
    uintptr_t address = context->uc_mcontext.gregs[REG_RIP];
#endif
    return address >= (uintptr_t)program_start && address < (uintptr_t)program_end;
}

static void on_tick([[maybe_unused]] int signal, [[maybe_unused]] siginfo_t *info, void *context)
{
    if (way_out && !pauses && is_in_program(context))
        siglongjmp(*way_out, 1);
}

static void install_handler(void)
{
    sigaction(SIGVTALRM, &(struct sigaction){.sa_sigaction = on_tick, .sa_flags = SA_SIGINFO | SA_RESTART}, NULL);
}

static bool finishes(void (*work)(void *data), void *data)
{
    sigjmp_buf here;
    if (sigsetjmp(here, true)) {
        way_out = NULL;
        return false;
    }
    way_out = &here;
    work(data);
    way_out = NULL;
    return true;
}

bool watchdog_run(int64_t cpu_limit_ms, void (*work)(void *data), void *data)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, install_handler);
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SIGVTALRM, ._sigev_un._tid = gettid()};
    const struct itimerspec ticks = {.it_value = {cpu_limit_ms / 1000, cpu_limit_ms % 1000 * 1000000},
                                     .it_interval.tv_nsec = RETRY_NS};
    timer_t timer;
    /* It fails only for want of memory. */
    if (timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &timer))
        abort();
    timer_settime(timer, 0, &ticks, NULL);
    bool has_finished = finishes(work, data);
    timer_delete(timer);
    return has_finished;
}

void watchdog_pause(void)
{
    pauses++;
}

void watchdog_resume(void)
{
    pauses--;
}
