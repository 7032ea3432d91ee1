#include "base/file.h"
#include "scenario/script/xml.h"
#include "scenario/testing/test_case.h"

#include <fnmatch.h>
#include <string.h>

struct search {
    const struct xml_tests *tests;
    const struct scenario *scenario;
};

static bool is_listed(const json *globs, const char *name)
{
    JSON_EACH (glob, globs) {
        const char *text = json_slice(glob.value).data;
        if (!fnmatch(text, name, 0) || (text_starts_with(text, "**/") && !fnmatch(text + 3, name, 0)))
            return true;
    }
    return false;
}

static void run_case(const struct search *search, const struct project_file *file, const json *suite,
                     const json *element, size_t number)
{
    struct test_case test = {arena_new(), search->tests, search->scenario, suite, element};
    const char *id = element_attribute(element, "id");
    search->tests->report(search->tests->user, id ? id : text_format(test.arena, "case %zu", number),
                          place_errors(test_case_run(&test), (struct place){file->path}));
    arena_free(test.arena);
}

static void run_file(const struct search *search, const struct project_file *file, struct arena *arena)
{
    struct slice text;
    json *suite = NULL;
    struct error *error = file_read(arena, file->path, PROGRAM_MAX_FILE_BYTES, &text);
    if (!error && !(error = xml_parse(arena, text, NULL, &suite)) && !element_is(suite, "test"))
        error = error_new(arena, ERROR_INVALID, "the root element must be <test>");
    if (error)
        search->tests->report(search->tests->user, file->name, place_errors(error, (struct place){file->path, 1}));
    size_t count = 0;
    JSON_EACH (element, error ? NULL : json_get(suite, "children"))
        if (element_is(element.value, "test-case"))
            run_case(search, file, suite, element.value, ++count);
}

static void visit_file(void *data, const void *compiled)
{
    const struct search *search = data;
    const struct project_file *file = compiled;
    const json *lists = search->scenario->project.tests;
    struct arena *arena = arena_new();
    const char *folder = text_format(arena, "%stest/", search->scenario->prefix);
    const char *name = text_starts_with(file->name, folder) ? file->name + strlen(folder) : NULL;
    if (name && text_ends_with(name, ".xml") && !is_listed(json_get(lists, "exclude"), name) &&
        (!json_count(json_get(lists, "include")) || is_listed(json_get(lists, "include"), name)))
        run_file(search, file, arena);
    arena_free(arena);
}

static void visit_scenario(void *data, const void *scenario)
{
    const struct xml_tests *tests = data;
    tests->catalog->each(tests->catalog, "files", visit_file, &(struct search){tests, scenario});
}

void xml_tests_run(const struct xml_tests *tests)
{
    tests->catalog->each(tests->catalog, scenario_type.name, visit_scenario, (void *)tests);
}
