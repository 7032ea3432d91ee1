/* Linked into the build with ThreadSanitizer, since child processes get none of the environment. */

/* NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,readability-identifier-naming) */
const char *__tsan_default_suppressions(void);

const char *__tsan_default_suppressions(void)
{
    /* DuckDB is not built with the sanitizer, which therefore cannot see how its threads take turns. */
    return "race:libduckdb.so\n"
           /* libuv closes a descriptor unseen, so one that opendir gets next seems to be still in use. */
           "race:closedir\n";
}
