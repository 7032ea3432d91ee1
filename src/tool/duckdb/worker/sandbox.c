#include "tool/duckdb/worker/sandbox.h"

#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <seccomp.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

enum { SPARE_MEMORY_MB = 256, NICENESS = 5 };

struct error *sandbox_limit(struct arena *arena, int64_t memory_mb, int64_t max_file_bytes)
{
    struct slice status;
    struct error *error = file_read(arena, "/proc/self/status", 65536, &status);
    if (error)
        return error;
    /* On top of what is mapped already, which is terabytes under the address sanitizer. */
    const char *mapped = strstr(status.data, "VmData:");
    rlim_t mapped_kib = mapped ? strtoull(mapped + strlen("VmData:"), NULL, 10) : 0;
    rlim_t memory = (mapped_kib + (2 * memory_mb + SPARE_MEMORY_MB) * 1024) * 1024;
    const struct {
        int resource;
        rlim_t most;
    } limits[] = {{RLIMIT_DATA, memory}, {RLIMIT_FSIZE, max_file_bytes}, {RLIMIT_CORE, 0}};
    for (size_t i = 0; i < COUNT_OF(limits); i++)
        /* Only a limit that is lower already is refused with EPERM. */
        if (setrlimit(limits[i].resource, &(struct rlimit){limits[i].most, limits[i].most}) && errno != EPERM)
            return file_error(arena, "limit", "the DuckDB worker");
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    /* The server's loop goes before a long query. */
    setpriority(PRIO_PROCESS, 0, getpriority(PRIO_PROCESS, 0) + NICENESS);
    return NULL;
}

static int allow_all(scmp_filter_ctx filter, char *names)
{
    int failure = 0;
    /* A call that this processor lacks is left out by libseccomp. */
    for (char *name; !failure && (name = strsep(&names, " "));)
        failure = seccomp_rule_add(filter, SCMP_ACT_ALLOW, seccomp_syscall_resolve_name(name), 0);
    return failure;
}

static int allow_if(scmp_filter_ctx filter, int call, unsigned argument, uint64_t mask, uint64_t value)
{
    return seccomp_rule_add(filter, SCMP_ACT_ALLOW, call, 1, SCMP_CMP(argument, SCMP_CMP_MASKED_EQ, mask, value));
}

static bool add_rules(struct arena *arena, scmp_filter_ctx filter, enum sandbox_stage stage)
{
    static const char always[] = "read pread64 write writev pwrite64 lseek close fstat fsync fdatasync ftruncate "
                                 "fallocate brk mmap mremap munmap mprotect madvise futex sched_yield "
                                 "sched_getaffinity getcpu rseq set_robust_list clock_gettime gettimeofday "
                                 "clock_nanosleep restart_syscall rt_sigaction rt_sigprocmask rt_sigreturn "
                                 "sigaltstack getpid gettid getcwd getrandom sysinfo exit exit_group";
    static const char opening[] = "stat lstat newfstatat access faccessat readlink readlinkat seccomp prctl";
    /* A filter cannot read the flags of clone3, and the C library falls back on clone. */
    if (allow_all(filter, text_copy(arena, always)) ||
        seccomp_rule_add(filter, SCMP_ACT_ERRNO(ENOSYS), SCMP_SYS(clone3), 0) ||
        allow_if(filter, SCMP_SYS(clone), 0, CLONE_THREAD, CLONE_THREAD) ||
        allow_if(filter, SCMP_SYS(tgkill), 0, UINT32_MAX, getpid()))
        return false;
    if (stage == SANDBOX_SEALED) /* the C library's fstat */
        return !allow_if(filter, SCMP_SYS(newfstatat), 3, AT_EMPTY_PATH, AT_EMPTY_PATH);
    return !allow_all(filter, text_copy(arena, opening)) &&
           !allow_if(filter, SCMP_SYS(openat), 2, O_ACCMODE | O_CREAT | O_TRUNC, O_RDONLY) &&
           !allow_if(filter, SCMP_SYS(fcntl), 1, UINT32_MAX, F_SETLK);
}

struct error *sandbox_enter(struct arena *arena, enum sandbox_stage stage)
{
    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ERRNO(EPERM));
    bool is_entered = filter && !seccomp_attr_set(filter, SCMP_FLTATR_CTL_TSYNC, 1) &&
                      add_rules(arena, filter, stage) && !seccomp_load(filter);
    seccomp_release(filter);
    return is_entered ? NULL
                      : error_new(arena, ERROR_UNAVAILABLE,
                                  "DuckDB runs only in a sandbox, and this system does not allow seccomp filters");
}
