#include "testing/dialog_tests.h"

#include "agent/agent.h"
#include "base/file.h"
#include "conversation/context.h"
#include "testing/suite.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { MAX_RECORDING_BYTES = 256 * 1024 * 1024 };

struct name_search {
    struct toolset toolset;
    json *names;
    bool is_ready;
};

static void add_names(struct name_search *search, const struct function *function)
{
    json_add(search->toolset.arena, search->names, slice_of(function->signature.name),
             json_new_boolean(search->toolset.arena, true));
}

static void add_tool(void *data, const void *tool)
{
    struct name_search *search = data;
    LIST_PUSH(search->toolset.arena, search->toolset.tools.list, tool);
}

static void add_builtins(void *search, const void *agent)
{
    LIST_EACH (builtin, ((const struct agent *)agent)->builtins.list)
        add_names(search, (*builtin)->function);
}

static void on_ready(void *search)
{
    ((struct name_search *)search)->is_ready = true;
}

static const json *find_function_names(struct arena *arena, const struct stage *stage)
{
    struct caller caller =
        context_caller(arena, settings_of(stage->catalog), &(struct conversation_row){.id = "test"}, NULL);
    struct name_search search = {
        {arena, stage->runtime, .caller = &caller, .includes_hidden = true, .on_ready = on_ready, .user = &search},
        json_new_object(arena)};
    stage->catalog->each(stage->catalog, tool_type.name, add_tool, &search);
    stage->catalog->each(stage->catalog, agent_type.name, add_builtins, &search);
    toolset_open(&search.toolset);
    loop_run_until(stage->runtime->loop, &search.is_ready);
    LIST_EACH (function, search.toolset.functions.list)
        add_names(&search, *function);
    return search.names;
}

/* The first run that passes is the one recorded, and the first that fails the one shown. */
static void run_test(struct arena *arena, const struct dialog_tests *tests, const struct suite *suite, size_t index,
                     json *recordings)
{
    const json *test = json_at(suite->tests, index);
    const char *name = json_get_text(test, "name"), *shown_transcript = "";
    struct error *failure = NULL;
    int64_t passed = 0;
    for (int64_t round = 0; round < tests->repeat; round++) {
        struct arena *scratch = arena_new();
        struct tape tape = {scratch, tests->tape_mode, json_get(recordings, name)};
        const char *transcript = "";
        struct error *errors = play_test(scratch, &tests->stage, test, &tape, &transcript);
        if (!errors && !passed++ && tape.mode == TAPE_RECORD)
            json_set(arena, recordings, name, json_clone(arena, tape.content));
        if (errors && !failure) {
            failure =
                suite_locate(suite, error_at(arena, error_at_index(arena, error_copy(arena, errors), index), "tests"));
            shown_transcript = text_copy(arena, transcript);
        }
        arena_free(scratch);
    }
    struct buffer note = {.arena = arena};
    if (tests->repeat > 1)
        buffer_format(&note, "passed %lld of %lld runs", (long long)passed, (long long)tests->repeat);
    bool is_enough = (double)passed >= json_number(json_get(test, "pass_rate")) * (double)tests->repeat - 1e-9;
    if (!is_enough)
        buffer_join(&note, "\n", shown_transcript);
    tests->report(tests->user, name, is_enough ? NULL : failure, note.data);
}

static struct error *read_recordings(struct arena *arena, const char *path, json **out)
{
    struct slice text = slice_of("{}");
    struct error *error = file_read(arena, path, MAX_RECORDING_BYTES, &text);
    if (!error || error->code == ERROR_NOT_FOUND)
        error = json_parse(arena, text, JSON_LENIENT, out);
    if (!error && !json_is_object(*out))
        error = error_new(arena, ERROR_INVALID, "it must be a JSON object");
    return error_prefix(arena, error, "%s", path);
}

static void run_file(struct arena *arena, const struct dialog_tests *tests, const char *path,
                     const json *function_names)
{
    const char *recording_path = text_format(arena, "%.*s.recording.json", (int)(strrchr(path, '.') - path), path);
    struct suite suite;
    json *recordings = NULL;
    struct error *errors = suite_read(arena, path, tests->stage.catalog, function_names, &suite);
    if (!errors && tests->tape_mode != TAPE_OFF)
        errors = read_recordings(arena, recording_path, &recordings);
    JSON_EACH (test, errors ? NULL : suite.tests)
        if (!tests->only || strstr(json_get_text(test.value, "name"), tests->only))
            run_test(arena, tests, &suite, test.index, recordings);
    if (!errors && tests->tape_mode == TAPE_RECORD)
        errors = file_write(arena, recording_path,
                            slice_of(text_format(arena, "%s\n", json_print_pretty(arena, recordings).data)));
    if (errors)
        tests->report(tests->user, path, suite_locate(&suite, errors), NULL);
}

static int is_yaml(const struct dirent *entry)
{
    const char *extension = strrchr(entry->d_name, '.');
    return *entry->d_name != '.' && extension &&
           (strcasecmp(extension, ".yaml") == 0 || strcasecmp(extension, ".yml") == 0);
}

void dialog_tests_run(const struct dialog_tests *tests)
{
    struct arena *arena = arena_new();
    const char *folder = text_format(arena, "%s/tests", tests->folder);
    struct dirent **entries = NULL;
    int count = scandir(folder, &entries, is_yaml, alphasort);
    const json *function_names = count > 0 ? find_function_names(arena, &tests->stage) : NULL;
    for (int i = 0; i < count; i++) {
        run_file(arena, tests, text_format(arena, "%s/%s", folder, entries[i]->d_name), function_names);
        free(entries[i]);
    }
    free((void *)entries);
    arena_free(arena);
}
