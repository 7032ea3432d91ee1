#include "tool/openapi/swagger.h"

json *swagger_servers(struct arena *arena, const json *root, const json *operation)
{
    const json *schemes = json_get(json_get(operation, "schemes") ? operation : root, "schemes");
    const char *host = json_get_text(root, "host"), *path = json_slice(json_get(root, "basePath")).data;
    const char *scheme = json_has_text(schemes, "https") ? "https:" : json_has_text(schemes, "http") ? "http:" : "";
    const char *origin = host && *host ? text_format(arena, "%s//%s", scheme, host) : "";
    json *servers = json_new_array(arena);
    json_set_text(arena, json_push(arena, servers, json_new_object(arena)), "url",
                  text_format(arena, "%s%s%s", origin, *path == '/' ? "" : "/", path));
    return servers;
}

static void set_style(struct arena *arena, const json *parameter, json *target)
{
    static const char *const styles[][2] = {
        {"ssv", "spaceDelimited"}, {"pipes", "pipeDelimited"}, {"tsv", "tabDelimited"}};
    const char *format = json_get_text(parameter, "collectionFormat");
    json_set_boolean(arena, target, "explode", text_equal(format, "multi"));
    for (size_t i = 0; i < COUNT_OF(styles); i++)
        if (text_equal(format, styles[i][0]))
            json_set_text(arena, target, "style", styles[i][1]);
}

static json *body_of(struct arena *arena, const json *consumes, const json *media)
{
    json *body = json_new_object(arena), *content = json_set_object(arena, body, "content");
    JSON_EACH (type, consumes)
        if (json_is_string(type.value))
            json_add(arena, content, json_slice(type.value), media);
    if (!json_count(content))
        json_set(arena, content, "application/json", media);
    return body;
}

/* Outside the body, a parameter is its own schema. */
json *swagger_parameters(struct arena *arena, const json *parameters, const json *consumes, const json **body)
{
    json *others = json_new_array(arena), *form = json_new_object(arena);
    json *fields = json_set_object(arena, json_set_object(arena, form, "schema"), "properties");
    json *encodings = json_set_object(arena, form, "encoding");
    bool is_multipart =
        json_has_text(consumes, "multipart/form-data") && !json_has_text(consumes, "application/x-www-form-urlencoded");
    *body = NULL;
    JSON_EACH (entry, parameters) {
        const char *location = json_get_text(entry.value, "in"), *name = json_get_text(entry.value, "name");
        const char *type = json_get_text(entry.value, "type");
        if (text_equal(location, "body")) {
            json *whole = body_of(arena, consumes, entry.value);
            json_set(arena, whole, "required", json_get(entry.value, "required"));
            json_set(arena, whole, "description", json_get(entry.value, "description"));
            *body = whole;
        } else if (text_equal(location, "formData")) {
            json_set(arena, fields, name, entry.value);
            is_multipart |= text_equal(type, "file");
            if (text_equal(type, "array"))
                set_style(arena, entry.value, json_set_object(arena, encodings, name));
        } else {
            json *parameter = json_push(arena, others, json_copy(arena, entry.value));
            if (type)
                json_set(arena, parameter, "schema", entry.value);
            set_style(arena, entry.value, parameter);
        }
    }
    if (json_count(fields) && !*body) {
        json *types = json_new_array(arena);
        json_push(arena, types,
                  json_new_text(arena, is_multipart ? "multipart/form-data" : "application/x-www-form-urlencoded"));
        *body = body_of(arena, types, form);
    }
    return others;
}
