#include "scenario/script/protocol.h"

#include "base/clock.h"

json *protocol_write_errors(struct arena *arena, const struct error *errors)
{
    json *list = json_new_array(arena);
    for (const struct error *error = errors; error; error = error->next) {
        json *item = json_push(arena, list, json_from_error(arena, error));
        json_set_text(arena, item, "file", error->file);
        json_set_integer(arena, item, "line", error->line);
    }
    return list;
}

struct error *protocol_read_errors(struct arena *arena, const json *list)
{
    struct error *errors = NULL, **end = &errors;
    JSON_EACH (item, list) {
        const char *code = json_get_text(item.value, "code");
        struct error *error = *end = error_new(arena, code ? error_code_from_name(code) : ERROR_INVALID, "%s",
                                               json_to_text(arena, json_get(item.value, "message")).data);
        error->pointer = slice_copy(arena, json_slice(json_get(item.value, "pointer")));
        error->file = text_copy(arena, json_get_text(item.value, "file"));
        error->line = json_get_integer(item.value, "line");
        end = &error->next;
    }
    return errors;
}

json *protocol_answer(struct arena *arena, const json *answer, const struct error *error)
{
    json *message = json_new_object(arena);
    json_set(arena, message, error ? "errors" : "answer", error ? protocol_write_errors(arena, error) : answer);
    return message;
}

struct error *protocol_zone_offset(struct arena *arena, const json *request, json **out)
{
    static const int64_t MAX_TIME_MS = 8640000000000000; /* JavaScript's */
    const char *zone = json_to_text(arena, json_get(request, "zone")).data;
    int64_t time_ms = json_get_integer(request, "time");
    if (!clock_zone_exists(zone))
        return error_new(arena, ERROR_INVALID, "there is no time zone \"%s\"", zone);
    if (time_ms < -MAX_TIME_MS || time_ms > MAX_TIME_MS)
        return error_new(arena, ERROR_INVALID, "there is no such time");
    *out = json_new_integer(arena, clock_local(zone, time_ms).tm_gmtoff * SECOND_MS);
    return NULL;
}
