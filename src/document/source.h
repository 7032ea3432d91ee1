/* A file that a stranger has made. Its content decides how it is read; its name matters only for kinds of text. */
#pragma once
#include "base/json.h"

enum { DOCUMENT_MAX_MB = 200, DOCUMENT_MAX_UNPACKED_MB = 1024, DOCUMENT_MAX_TEXT_MB = 100, DOCUMENT_CPU_SECONDS = 120 };

struct document_source {
    const char *name;
    const char *path; /* or NULL, and the bytes */
    struct slice bytes;
    const char *encoding;             /* optional; of text that is not UTF-8 */
    int cpu_seconds;                  /* optional; in place of DOCUMENT_CPU_SECONDS */
    const _Atomic bool *is_cancelled; /* optional; another thread sets it, and reading ends with ERROR_CANCELLED */
};
