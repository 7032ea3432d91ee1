#include "scenario/script/natives.h"
#include "net/form.h"
#include "scenario/language/select.h"
#include "scenario/pattern/match.h"
#include "scenario/script/xml.h"

enum { MAX_TEXT_BYTES = 256 * 1024 };

struct native {
    struct arena *arena;
    const struct program *program;
    const json *arguments;
    struct error *error;
};

static const char *text_at(const struct native *native, size_t index)
{
    return slice_copy(native->arena, json_to_text(native->arena, json_at(native->arguments, index)));
}

static struct message *message_of(const struct native *native)
{
    return message_new(native->arena, text_shorten(slice_of(text_at(native, 0)), MAX_TEXT_BYTES));
}

/* (text, context, limit) */
static json *by_pattern(struct native *native)
{
    return select_by_pattern(native->program, message_of(native), text_at(native, 1),
                             json_integer(json_at(native->arguments, 2)));
}

/* (text, context, vector) */
static json *by_intent(struct native *native)
{
    return select_by_intent(native->program, message_of(native), text_at(native, 1), json_at(native->arguments, 2));
}

/* (event, context) */
static json *event_handler(struct native *native)
{
    return select_by_name(native->arena, native->program, RULE_EVENT, text_at(native, 0), text_at(native, 1));
}

/* (intent, context) */
static json *intent_handler(struct native *native)
{
    return select_by_name(native->arena, native->program, RULE_INTENT, text_at(native, 0), text_at(native, 1));
}

/* (text, patterns) */
static json *among(struct native *native)
{
    json *result = NULL;
    native->error = select_among(native->program, message_of(native), json_at(native->arguments, 1), &result);
    return result;
}

/* (text): the tree of a message that no pattern has read. */
static json *plain_tree(struct native *native)
{
    return match_tree(message_of(native), NULL);
}

/* (text) */
static json *words(struct native *native)
{
    struct arena *arena = native->arena;
    struct message *message = message_of(native);
    json *result = json_new_array(arena);
    for (size_t i = 0; i < message->tokens.count && i < MATCH_MAX_TOKENS; i++) {
        json *word = json_push(arena, result, json_new_object(arena));
        json_set_text(arena, word, "text", slice_copy(arena, message_span(message, i, i + 1)));
        json_set_text(arena, word, "lemma", message_forms(message, i)->lemma);
        json_set_boolean(arena, word, "isKnown", message_forms(message, i)->is_known);
    }
    return result;
}

/* (base, path): the state's path, or null. */
static json *find_state(struct native *native)
{
    const char *path = path_resolve(native->arena, text_at(native, 0), text_at(native, 1));
    return json_new_text(native->arena, map_get(native->program->states, path) ? path : NULL);
}

/* (path or index): null for a theme, and past the last state. */
static json *describe_state(struct native *native)
{
    const struct program *program = native->program;
    size_t index = json_integer(json_at(native->arguments, 0));
    const struct state *state = json_is_string(json_at(native->arguments, 0))
                                    ? map_get(program->states, text_at(native, 0))
                                : index < program->declared_states.count ? program->declared_states.items[index]
                                                                         : NULL;
    return state ? (json *)state->description : NULL;
}

/* (object) */
static json *encode_form(struct native *native)
{
    struct buffer form = {.arena = native->arena};
    JSON_EACH (field, json_is_object(json_at(native->arguments, 0)) ? json_at(native->arguments, 0) : NULL)
        form_add(native->arena, &form, field.key, field.value);
    return json_new_text(native->arena, buffer_text(&form));
}

/* (text): null where it is not XML. */
static json *parse_xml(struct native *native)
{
    json *root = NULL;
    return xml_parse(native->arena, slice_of(text_at(native, 0)), "UTF-8", &root) ? NULL : root;
}

struct error *native_call(struct arena *arena, const struct program *program, const char *name, const json *arguments,
                          json **out)
{
    static const struct {
        const char *name;
        json *(*run)(struct native *native);
    } natives[] = {{"findState", find_state},         {"state", describe_state}, {"byPattern", by_pattern},
                   {"byIntent", by_intent},           {"among", among},          {"eventHandler", event_handler},
                   {"intentHandler", intent_handler}, {"plainTree", plain_tree}, {"words", words},
                   {"encodeForm", encode_form},       {"parseXml", parse_xml}};
    struct native native = {arena, program, arguments};
    for (size_t i = 0; i < COUNT_OF(natives); i++) {
        if (text_equal(natives[i].name, name)) {
            *out = natives[i].run(&native);
            return native.error;
        }
    }
    return error_new(arena, ERROR_INTERNAL, "there is no native function %s", name);
}
