#include "testing/tape.h"

#include "base/token.h"

#include <ctype.h>

enum { DIGEST_CHARACTERS = 16 };

static void add_without_digits(struct buffer *buffer, struct slice text)
{
    for (size_t i = 0; i < text.length; i++)
        if (!isdigit((unsigned char)text.data[i]))
            buffer_add_byte(buffer, text.data[i]);
}

/* Changes when the prompt, the functions or the user's lines do, and not from one day to the next. */
static const char *digest_of(struct arena *arena, const struct model_request *request)
{
    struct buffer text = {.arena = arena};
    add_without_digits(&text, slice_of(request->system));
    LIST_EACH (tool, request->tools) {
        buffer_format(&text, "\n%s %s ", (*tool)->name, (*tool)->description ? (*tool)->description : "");
        json_write(&text, (*tool)->parameters);
    }
    LIST_EACH (message, request->messages)
        add_without_digits(&text, message->role == MODEL_USER ? message->text : slice_of("\n"));
    return text_format(arena, "%.*s", DIGEST_CHARACTERS, token_sha256(arena, buffer_slice(&text)));
}

static struct error *stale(struct arena *arena, const char *why)
{
    return error_new(arena, ERROR_MODEL, "%s; run the tests with --record", why);
}

static struct error *lack_of_result(const struct tape *tape, const char *name)
{
    return stale(tape->arena, text_format(tape->arena, "the recording has no result of %s for this call", name));
}

static bool replay_answer(struct model_tap *tap, struct arena *arena, const struct model_request *request,
                          struct model_reply *reply, struct error **error)
{
    struct tape *tape = CONTAINER_OF(tap, struct tape, tap);
    const json *answer = json_at(json_get(tape->content, "answers"), tape->next_answer++);
    if (!answer)
        *error = stale(arena, tape->content ? "the recording ends before this request" : "this test has no recording");
    else if (!text_equal(json_get_text(answer, "request"), digest_of(arena, request)))
        *error = stale(arena, "the prompt, the functions or the test have changed since the recording");
    if (*error)
        return true;
    reply->message.text = json_slice(json_get(answer, "text"));
    JSON_EACH (call, json_get(answer, "calls"))
        LIST_PUSH(arena, reply->message.calls,
                  (struct model_tool_call){.name = json_slice(json_get(call.value, "name")).data,
                                           .arguments = json_slice(json_get(call.value, "arguments")).data});
    return true;
}

static bool note_request(struct model_tap *tap, [[maybe_unused]] struct arena *arena,
                         const struct model_request *request, [[maybe_unused]] struct model_reply *reply,
                         [[maybe_unused]] struct error **error)
{
    struct tape *tape = CONTAINER_OF(tap, struct tape, tap);
    json *answer = json_push(tape->arena, json_get(tape->content, "answers"), json_new_object(tape->arena));
    json_set_text(tape->arena, answer, "request", digest_of(tape->arena, request));
    return false;
}

static void note_reply(struct model_tap *tap, const struct model_reply *reply)
{
    struct tape *tape = CONTAINER_OF(tap, struct tape, tap);
    struct arena *arena = tape->arena;
    json *answers = json_get(tape->content, "answers"), *answer = json_at(answers, json_count(answers) - 1);
    json_set_text(arena, answer, "text", reply->message.text.length ? slice_copy(arena, reply->message.text) : NULL);
    json *calls = reply->message.calls.count ? json_set_array(arena, answer, "calls") : NULL;
    LIST_EACH (call, reply->message.calls) {
        json *recorded = json_push(arena, calls, json_new_object(arena));
        json_set_text(arena, recorded, "name", text_copy(arena, call->name));
        json_set_text(arena, recorded, "arguments", text_copy(arena, call->arguments));
    }
}

static void set_tap(void *tape, const void *model)
{
    ((const struct model *)model)->state->tap =
        ((struct tape *)tape)->mode == TAPE_OFF ? NULL : &((struct tape *)tape)->tap;
}

void tape_insert(struct tape *tape, const struct catalog *catalog)
{
    if (tape->mode == TAPE_RECORD) {
        tape->content = json_new_object(tape->arena);
        json_set_array(tape->arena, tape->content, "lines");
        json_set_array(tape->arena, tape->content, "answers");
        json_set_array(tape->arena, tape->content, "results");
        tape->tap = (struct model_tap){note_request, note_reply};
    } else {
        tape->content = json_clone(tape->arena, tape->content); /* results are marked as they are used */
        tape->tap = (struct model_tap){replay_answer};
    }
    catalog->each(catalog, model_type.name, set_tap, tape);
}

struct error *tape_note_line(struct tape *tape, const char *text)
{
    json *lines = json_get(tape->content, "lines");
    if (tape->mode == TAPE_RECORD)
        json_push(tape->arena, lines, json_new_text(tape->arena, text));
    const char *recorded = tape->mode == TAPE_REPLAY ? json_text(json_at(lines, tape->next_line++)) : NULL;
    return recorded && !text_equal(recorded, text)
               ? stale(tape->arena, "the user's lines have changed since the recording")
               : NULL;
}

void tape_check_mock(struct tape *tape, const json *finished)
{
    if (tape->mode != TAPE_REPLAY)
        return;
    const char *name = json_get_text(finished, "name"), *key = json_get(finished, "error") ? "error" : "result";
    bool is_recorded = false;
    JSON_EACH (result, json_get(tape->content, "results")) {
        if (!text_equal(json_get_text(result.value, "name"), name))
            continue;
        if (json_get(result.value, key) && json_equal(json_get(result.value, key), json_get(finished, key)))
            return;
        is_recorded = true;
    }
    tape->fault = is_recorded ? stale(tape->arena,
                                      text_format(tape->arena, "the result of %s differs from the recorded one", name))
                              : lack_of_result(tape, name);
}

void tape_record_result(struct tape *tape, const json *started, const json *finished)
{
    if (tape->mode != TAPE_RECORD)
        return;
    struct arena *arena = tape->arena;
    json *result = json_push(arena, json_get(tape->content, "results"), json_new_object(arena));
    json_set(arena, result, "name", json_clone(arena, json_get(started, "name")));
    json_set(arena, result, "arguments", json_clone(arena, json_get(started, "arguments")));
    json_set(arena, result, "result", json_clone(arena, json_get(finished, "result")));
    json_set(arena, result, "error", json_clone(arena, json_get(finished, "error")));
}

/* A bound conversation_id differs in every run, so a call with other arguments is taken if no exact one is left. */
struct error *tape_replay_result(struct tape *tape, struct arena *arena, const char *name, const json *arguments,
                                 const json **out)
{
    json *chosen = NULL;
    JSON_EACH (result, json_get(tape->content, "results")) {
        if (json_get(result.value, "used") || !text_equal(json_get_text(result.value, "name"), name))
            continue;
        if (!chosen || (!json_equal(json_get(chosen, "arguments"), arguments) &&
                        json_equal(json_get(result.value, "arguments"), arguments)))
            chosen = result.value;
    }
    if (!chosen)
        return error_copy(arena, tape->fault = lack_of_result(tape, name));
    json_set_boolean(tape->arena, chosen, "used", true);
    const json *error = json_get(chosen, "error");
    *out = json_get(chosen, "result");
    return error ? error_new(arena, error_code_from_name(json_get_text(error, "code")), "%s",
                             json_slice(json_get(error, "message")).data)
                 : NULL;
}
