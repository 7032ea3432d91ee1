#include "document/reader/input.h"

#include "document/reader/output.h"
#include "process/sandbox.h"
#include "process/wire.h"

#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>

enum { MEMORY_MB = 2048, NICENESS = 5 };

struct slice input_map(void)
{
    struct stat status;
    if (fstat(CHILD_FILE, &status) || !status.st_size)
        output_failure("it is empty");
    if (status.st_size > DOCUMENT_MAX_MB * 1024L * 1024)
        output_failure("it is larger than %d MB; divide it into smaller files", DOCUMENT_MAX_MB);
    const char *bytes = mmap(NULL, status.st_size, PROT_READ, MAP_PRIVATE, CHILD_FILE, 0);
    if (bytes == MAP_FAILED)
        output_failure("it cannot be opened");
    return (struct slice){bytes, status.st_size};
}

void input_seal(struct arena *arena)
{
    setpriority(PRIO_PROCESS, 0, NICENESS);
    const struct error *error = sandbox_limit(arena, MEMORY_MB, 0);
    if (error || (error = sandbox_enter(arena, SANDBOX_SEALED)))
        output_failure("%s", error->message);
}
