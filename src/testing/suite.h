/* A file of dialog tests. docs/testing.md describes it. */
#pragma once
#include "base/regex.h"
#include "base/resource.h"
#include "base/yaml.h"

struct suite {
    const char *path;
    struct yaml_lines *lines;
    const json *tests; /* each has its defaults, and the file's agent and mocks */
};

/* Errors have their file and line. A name that the project lacks is one, since its check could never fail. */
[[nodiscard]] struct error *suite_read(struct arena *arena, const char *path, const struct catalog *catalog,
                                       const json *function_names, struct suite *out);

/* Sets the file and line of errors that point into the suite. */
struct error *suite_locate(const struct suite *suite, struct error *errors);

/* A step's "says" and the like: found anywhere in the text, in any letter case. */
[[nodiscard]] struct error *suite_compile_pattern(struct arena *arena, const char *pattern, const struct regex **out);

/* A value that may be one item or a list, as a list. */
const json *suite_as_list(struct arena *arena, const json *value);

/* Whether a test or a step has a mock or a failure of its own for the function. */
bool suite_stands_in(const json *holder, const char *name);
