#include "scenario/runner/loading.h"

#include "base/clock.h"
#include "base/token.h"
#include "embedding/local.h"
#include "scenario/pattern/learner.h"
#include "scenario/script/engine.h"
#include "scenario/script/protocol.h"

/* The patterns are compiled before the scripts' own time begins. */
enum {
    MAX_CPU_MS = ENGINE_MAX_LOAD_CPU_MS + 10 * SECOND_MS,
    MAX_SILENCE_MS = 5 * MINUTE_MS,
    MAX_MESSAGE_BYTES = ENGINE_MAX_JSON_BYTES + 1024 * 1024,
};

struct error *loading_start(struct arena *arena, const struct loaded_project *project, struct child **out)
{
    const struct child_options options = {
        .name = "a scenario's worker", .command = SCENARIO_WORKER_COMMAND, .max_message_bytes = MAX_MESSAGE_BYTES};
    struct error *error = child_start(arena, &options, out);
    if (error)
        return error;
    child_limit_cpu(*out, MAX_CPU_MS);
    child_limit_silence(*out, MAX_SILENCE_MS);
    child_send(*out, project->settings);
    return NULL;
}

static const char *file_named_by(struct arena *arena, const json *question)
{
    return text_equal(json_get_text(question, "ask"), "file")
               ? path_resolve(arena, "/", json_slice(json_get(question, "request")).data) + 1
               : NULL;
}

const char *loading_embed(struct arena *arena, struct slice text)
{
    struct slice vector;
    return local_embedding_model() && !local_embed(arena, text, &vector) ? base64_encode(arena, vector, BASE64_STANDARD)
                                                                         : NULL;
}

static const json *texts_named_by(const json *question)
{
    return text_equal(json_get_text(question, "ask"), "embed") ? json_pointer(question, "/request/texts") : NULL;
}

/* Scripts can ask too, by matching in their init blocks. */
static void keep_vectors(struct arena *arena, struct loaded_project *project, const json *texts)
{
    JSON_EACH (text, texts) {
        struct slice words = json_slice(text.value);
        if (project->vectors->count < 2UL * LEARNER_MAX_PHRASES && !map_get(project->vectors, words.data))
            map_put(project->vectors, slice_copy(arena, words), (void *)loading_embed(arena, words));
    }
}

static json *recall_vectors(struct arena *arena, const struct loaded_project *project, const json *texts)
{
    json *vectors = json_new_array(arena);
    JSON_EACH (text, texts)
        json_push(arena, vectors, json_new_text(arena, map_get(project->vectors, json_slice(text.value).data)));
    return vectors;
}

void loading_answer(struct arena *arena, const struct loaded_project *project, struct child *worker,
                    const json *question)
{
    const char *file = file_named_by(arena, question);
    json *answer = file ? json_new_text(arena, map_get(project->files, file)) : NULL;
    const struct error *error = NULL;
    if (file && !answer)
        error = error_new(arena, ERROR_NOT_FOUND, "there is no file %s", file);
    else if (text_equal(json_get_text(question, "ask"), "zone"))
        error = protocol_zone_offset(arena, json_get(question, "request"), &answer);
    else if (texts_named_by(question))
        answer = recall_vectors(arena, project, texts_named_by(question));
    else if (!file)
        error = error_new(arena, ERROR_INVALID, "requests cannot be sent while the project loads");
    child_send(worker, protocol_answer(arena, answer, error));
}

const char *loading_explain_ending(struct arena *arena, struct child_ending ending)
{
    return ending.cause == CHILD_OVER_CPU
               ? ENGINE_TOO_LONG
               : text_format(arena, "the scripts' process crashed or ran out of memory (%s)", ending.words);
}

static struct error *keep_file(struct arena *arena, struct arena *scratch, const struct sources *sources,
                               struct loaded_project *project, const char *name)
{
    struct slice text;
    if (!name || map_get(project->files, name))
        return NULL;
    struct error *error = sources_read_text(sources, scratch, name, &text);
    if (!error)
        map_put(project->files, text_copy(arena, name), slice_copy(arena, text));
    return error;
}

static struct error *take_report(struct arena *arena, const json *report, struct loaded_project *project,
                                 struct error **advice)
{
    project->facts = json_clone(arena, json_get(report, "facts"));
    project->tests = json_clone(arena, json_get(report, "tests"));
    project->image_bytes = (size_t)json_get_integer(report, "image_bytes") % TURN_MAX_BYTES;
    JSON_EACH (path, json_get(report, "states"))
        map_put(project->states, slice_copy(arena, json_slice(path.value)), project);
    error_append(advice, protocol_read_errors(arena, json_get(report, "advice")));
    struct error *errors = protocol_read_errors(arena, json_get(report, "errors"));
    return errors || project->facts ? errors
                                    : error_new(arena, ERROR_INVALID, "chatbot.yaml or a script's data nests too deep");
}

struct error *loading_check(struct arena *arena, const struct sources *sources, const json *settings,
                            struct loaded_project *out, struct error **advice)
{
    *out = (struct loaded_project){
        .settings = settings, .files = map_new(arena), .vectors = map_new(arena), .states = map_new(arena)};
    struct child *worker = NULL;
    struct error *errors = loading_start(arena, out, &worker);
    while (!errors && !out->facts) {
        struct slice text;
        struct child_ending ending;
        if (!child_await(worker, &text, &ending)) {
            errors = error_new(arena, ERROR_INVALID, "%s", loading_explain_ending(arena, ending));
            break;
        }
        struct arena *scratch = arena_new();
        const json *message = json_parse_or_null(scratch, text);
        const struct error *unread = keep_file(arena, scratch, sources, out, file_named_by(scratch, message));
        keep_vectors(arena, out, texts_named_by(message));
        if (unread)
            child_send(worker, protocol_answer(scratch, NULL, unread));
        else if (json_get(message, "ask"))
            loading_answer(scratch, out, worker, message);
        else
            errors = take_report(arena, message, out, advice);
        arena_free(scratch);
    }
    child_end(worker);
    return errors;
}
