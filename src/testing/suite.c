#include "testing/suite.h"

#include "base/embed.h"
#include "base/file.h"
#include "schema/schema.h"

#include <libgen.h>
#include <unistd.h>

EMBED(suite_schema, "testing/suite.yaml");

enum { MAX_SUITE_BYTES = 16 * 1024 * 1024 };

struct checker {
    struct arena *arena;
    const struct catalog *catalog;
    const json *function_names;
    const char *folder; /* of the suite */
};

struct error *suite_locate(const struct suite *suite, struct error *errors)
{
    for (struct error *error = errors; error; error = error->next) {
        error->file = suite->path;
        error->line = error->line ? error->line : suite->lines ? yaml_line(suite->lines, error->pointer) : 1;
    }
    return errors;
}

struct error *suite_compile_pattern(struct arena *arena, const char *pattern, const struct regex **out)
{
    return regex_compile(arena, slice_of(text_format(arena, "(*UCP)(?is)%s", pattern)), out);
}

const json *suite_as_list(struct arena *arena, const json *value)
{
    if (json_is_array(value))
        return value;
    json *list = json_new_array(arena);
    json_push(arena, list, value);
    return list;
}

bool suite_stands_in(const json *holder, const char *name)
{
    return json_get(json_get(holder, "mocks"), name) || json_get(json_get(holder, "failures"), name);
}

/* holder[key] has the names as its keys or as its items. */
static struct error *check_functions(const struct checker *checker, const json *holder, const char *key)
{
    struct error *errors = NULL;
    JSON_EACH (entry, json_get(holder, key)) {
        struct suggestion suggestion = {.typed = entry.key ? entry.key : json_text(entry.value)};
        if (json_get(checker->function_names, suggestion.typed))
            continue;
        JSON_EACH (known, checker->function_names)
            suggestion_offer(&suggestion, known.key);
        error_append(
            &errors,
            error_new(checker->arena, ERROR_INVALID, "the project has no function \"%s\"%s", suggestion.typed,
                      suggestion.best ? text_format(checker->arena, "; did you mean \"%s\"?", suggestion.best) : ""));
    }
    return error_at(checker->arena, errors, key);
}

/* Gives the step's files their whole paths. */
static struct error *locate_files(const struct checker *checker, json *step)
{
    struct arena *arena = checker->arena;
    json *paths = json_new_array(arena);
    struct error *errors = NULL;
    JSON_EACH (name, suite_as_list(arena, json_get(step, "attach"))) {
        const char *path = text_format(arena, "%s/%s", checker->folder, json_text(name.value));
        json_push(arena, paths, json_new_text(arena, path));
        if (access(path, R_OK))
            error_append(&errors, file_error(arena, "read", path));
    }
    json_set(arena, step, "attach", json_count(paths) ? paths : NULL);
    return error_at(arena, errors, "attach");
}

static struct error *check_step(const struct checker *checker, json *step)
{
    static const char *const with_patterns[] = {"says", "not_says", "approval"};
    struct arena *arena = checker->arena;
    struct error *errors = check_functions(checker, step, "calls");
    error_append(&errors, check_functions(checker, step, "not_calls"));
    error_append(&errors, check_functions(checker, step, "mocks"));
    error_append(&errors, check_functions(checker, step, "failures"));
    error_append(&errors, locate_files(checker, step));
    if ((json_get(step, "user") || json_count(json_get(step, "attach"))) == (json_get(step, "goal") != NULL))
        error_append(&errors, error_new(arena, ERROR_INVALID, "a step has either \"user\" or \"goal\""));
    for (size_t i = 0; i < COUNT_OF(with_patterns); i++) {
        const struct regex *regex;
        JSON_EACH (pattern, suite_as_list(arena, json_get(step, with_patterns[i])))
            error_append(&errors, error_at(arena, suite_compile_pattern(arena, json_text(pattern.value), &regex),
                                           with_patterns[i]));
    }
    return errors;
}

static struct error *check_test(const struct checker *checker, const json *file, json *test)
{
    struct arena *arena = checker->arena;
    const char *helper = json_get_text(test, "helper_model");
    struct error *errors = check_functions(checker, test, "mocks");
    error_append(&errors, check_functions(checker, test, "failures"));
    error_append(&errors, check_functions(checker, test, "real"));
    if (helper && !checker->catalog->find(checker->catalog, "models", helper))
        error_append(&errors,
                     error_at(arena, error_new(arena, ERROR_INVALID, "the project has no such model"), "helper_model"));
    if (!json_get(test, "agent") && !json_set(arena, test, "agent", json_get(file, "agent")))
        error_append(&errors, error_new(arena, ERROR_INVALID, "name the agent, here or at the top of the file"));
    JSON_EACH (step, json_get(test, "steps"))
        error_append(&errors,
                     error_at(arena, error_at_index(arena, check_step(checker, step.value), step.index), "steps"));
    json *mocks = json_new_object(arena);
    json_merge(arena, mocks, json_get(file, "mocks"));
    JSON_EACH (name, json_get(test, "real"))
        json_remove(mocks, json_text(name.value));
    json_merge(arena, mocks, json_get(test, "mocks"));
    json_set(arena, test, "mocks", mocks);
    return errors;
}

struct error *suite_read(struct arena *arena, const char *path, const struct catalog *catalog,
                         const json *function_names, struct suite *out)
{
    const struct schema *schema = schema_compile_embedded(arena, yaml_parse_embedded(arena, suite_schema));
    *out = (struct suite){.path = path};
    struct slice text;
    json *file = NULL;
    struct error *errors = file_read(arena, path, MAX_SUITE_BYTES, &text);
    if (errors || (errors = yaml_parse(arena, text, &file, &out->lines)) ||
        (errors = schema_validate(arena, schema, file)))
        return suite_locate(out, errors);
    file = json_clone(arena, file); /* aliases share their members, and the tests are about to be changed */
    schema_fill_defaults(arena, schema, file);
    out->tests = json_get(file, "tests");
    struct checker checker = {.arena = arena,
                              .catalog = catalog,
                              .function_names = function_names,
                              .folder = dirname(text_copy(arena, path))};
    json *names = json_new_object(arena);
    errors = check_functions(&checker, file, "mocks");
    JSON_EACH (test, out->tests) {
        struct error *faults = check_test(&checker, file, test.value);
        if (json_get(names, json_get_text(test.value, "name")))
            error_append(&faults, error_new(arena, ERROR_INVALID, "another test has this name"));
        json_set_boolean(arena, names, json_get_text(test.value, "name"), true);
        error_append(&errors, error_at(arena, error_at_index(arena, faults, test.index), "tests"));
    }
    return suite_locate(out, errors);
}
