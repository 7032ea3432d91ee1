#include "tool/file_arguments.h"

#include "base/token.h"
#include "store/rows/attachments.h"
#include "tool/arguments.h"

#include <string.h>

enum { MAX_MB = 30, MAX_STEPS = 100000, MAX_DEPTH = 64 };

struct search {
    struct arena *arena;
    const json *root; /* of the schema */
    size_t steps;
    LIST(json *) places;
};

static bool is_id(const char *text)
{
    if (!text_starts_with(text, ATTACHMENT_ID_PREFIX))
        return false;
    const char *number = text + strlen(ATTACHMENT_ID_PREFIX);
    return *number && !number[strspn(number, "0123456789")];
}

static void find_places(struct search *search, const json *schema, const json *value, unsigned depth)
{
    static const char *const choices[] = {"anyOf", "oneOf", "allOf"};
    if (!json_is_object(schema) || depth > MAX_DEPTH || ++search->steps > MAX_STEPS)
        return;
    const char *format = json_get_text(schema, "format"), *reference = json_get_text(schema, "$ref");
    if (json_slice(value).length &&
        (text_equal(format, "attachment") || (text_equal(format, "binary") && is_id(json_text(value))))) {
        LIST_PUSH(search->arena, search->places, (json *)value);
        return;
    }
    if (text_starts_with(reference, "#"))
        find_places(search, json_pointer(search->root, reference + 1), value, depth + 1);
    for (size_t i = 0; i < COUNT_OF(choices); i++)
        JSON_EACH (choice, json_get(schema, choices[i]))
            find_places(search, choice.value, value, depth + 1);
    JSON_EACH (member, value)
        find_places(search,
                    member.key ? json_get(json_get(schema, "properties"), member.key) : json_get(schema, "items"),
                    member.value, depth + 1);
}

static struct search search_in(const struct tool_call *call, const json *arguments)
{
    struct search search = {.arena = call->arena, .root = call->function->signature.parameters};
    find_places(&search, search.root, arguments, 0);
    LIST_EACH (binding, call->function->bindings)
        find_places(&search, binding->schema, json_get(arguments, binding->name), 0);
    return search;
}

static bool may_bind_files(const struct function *function)
{
    LIST_EACH (binding, function->bindings)
        if (json_get(binding->schema, "format") || json_get(binding->schema, "items"))
            return true;
    return false;
}

static const char *conversation_of(const struct tool_call *call)
{
    return call->runtime->store ? json_get_text(call->caller->trusted, "conversation_id") : NULL;
}

static struct error *too_large(struct arena *arena)
{
    return error_new(arena, ERROR_INVALID_ARGUMENTS, "the files of one call may have at most %d MB", MAX_MB);
}

static void read_files(struct transaction *transaction, void *data)
{
    struct file_arguments *loading = data;
    struct arena *arena = transaction->arena;
    size_t bytes = 0;
    JSON_EACH (file, loading->files) {
        struct attachment_row row = attachments_get(transaction, conversation_of(loading->call), file.key);
        if ((bytes += row.bytes.length) > MAX_MB * 1024UL * 1024)
            transaction_fail(transaction, too_large(arena));
        if (transaction->error)
            return;
        json_set_text(arena, file.value, "filename", row.name);
        json_set_text(arena, file.value, "content_type", row.media_type);
        json_set_integer(arena, file.value, "size", (int64_t)row.bytes.length);
        json_set_text(arena, file.value, "base64", base64_encode(arena, row.bytes, BASE64_STANDARD));
    }
}

static void on_read(void *data, struct error *error)
{
    struct file_arguments *loading = data;
    loading->error =
        error && error->code == ERROR_NOT_FOUND
            ? error_new(loading->call->arena, ERROR_INVALID_ARGUMENTS,
                        "%s; give the id of a file that the user has attached, such as " ATTACHMENT_ID_PREFIX
                        "1, or ask them to attach one",
                        error->message)
            : error;
    loading->on_loaded(loading->user);
}

static void write_nothing([[maybe_unused]] struct transaction *transaction, [[maybe_unused]] void *user)
{
}

static void start_reading(void *data, [[maybe_unused]] struct error *error)
{
    struct file_arguments *loading = data;
    loading->job =
        (struct store_job){.arena = loading->call->arena, .run = read_files, .done = on_read, .user = loading};
    store_search(loading->call->runtime->store, &loading->job);
}

bool file_arguments_load(struct file_arguments *loading, const json *arguments)
{
    struct tool_call *call = loading->call;
    if (json_is_object(arguments) && may_bind_files(call->function))
        arguments = arguments_bind(call->arena, call->function, call->caller, arguments);
    struct search search = search_in(call, arguments);
    if (!search.places.count)
        return false;
    if (!conversation_of(call)) {
        loading->error =
            error_new(call->arena, ERROR_INVALID_ARGUMENTS, "there are attachments only within a conversation");
        return false;
    }
    loading->files = json_new_object(call->arena);
    LIST_EACH (place, search.places)
        json_set_object(call->arena, loading->files, json_text(*place));
    /* A write under way may hold the very message that brought the file, and one that is empty ends after it. */
    loading->job = (struct store_job){
        .arena = call->arena, .run = write_nothing, .done = start_reading, .user = loading, .is_concurrent = true};
    store_write(call->runtime->store, &loading->job);
    return true;
}

struct error *file_arguments_fill(const struct file_arguments *loading)
{
    struct tool_call *call = loading->call;
    if (loading->error || !loading->files)
        return loading->error;
    call->arguments = json_clone(call->arena, call->arguments);
    struct search search = search_in(call, call->arguments);
    int64_t bytes = 0;
    LIST_EACH (place, search.places) {
        const json *file = json_text(*place) ? json_get(loading->files, json_text(*place)) : NULL;
        bytes += json_get_integer(file, "size");
        if (file)
            json_replace(*place, file);
    }
    return bytes > MAX_MB * 1024L * 1024 ? too_large(call->arena) : NULL;
}

const json *file_arguments_by_name(const struct file_arguments *loading, const json *arguments)
{
    if (!loading->files)
        return arguments;
    json *named = json_clone(loading->call->arena, arguments);
    struct search ids = search_in(loading->call, arguments), names = search_in(loading->call, named);
    for (size_t i = 0; i < ids.places.count && i < names.places.count; i++) {
        const json *name = json_get(json_get(loading->files, json_text(ids.places.items[i])), "filename");
        if (name)
            json_replace(names.places.items[i], name);
    }
    return named;
}
