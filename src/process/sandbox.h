/* What the kernel lets a child do. No step can be undone, and a later one can only take more away. */
#pragma once
#include "base/error.h"

#include <sched.h>
#include <signal.h>

/* Caps the memory that it maps after its first call of this, and the size of the files that it writes. */
[[nodiscard]] struct error *sandbox_limit(struct arena *arena, int64_t memory_mb, int64_t max_file_bytes);

/*
 * A sealed child computes, starts threads and uses the descriptors that it has. Whatever its rights, it runs no
 * program, signals or inspects no other process, and makes, removes or opens for writing no file.
 */
enum sandbox_rights {
    SANDBOX_SEALED = 0,
    SANDBOX_READ_FILES = 1 << 0, /* opens files by name */
    SANDBOX_NETWORK = 1 << 1,    /* TCP and UDP, but no local socket, behind which a database may trust this user */
    SANDBOX_COPY = 1 << 2,       /* parent_serve_copies, and lower limits for the copies */
};
#define SANDBOX_COPY_FLAGS (CLONE_PARENT | SIGCHLD)

/*
 * Leaves it able to open only these files and what is in these folders, where the kernel has Landlock. It holds for the
 * calling thread and those that are started later. A path that is NULL or missing is skipped.
 */
[[nodiscard]] struct error *sandbox_confine_files(struct arena *arena, const char *const *paths, size_t count);

/* For all its threads. rights is a sum of enum sandbox_rights. */
[[nodiscard]] struct error *sandbox_enter(struct arena *arena, unsigned rights);
