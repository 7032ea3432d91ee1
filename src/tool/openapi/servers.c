#include "tool/openapi/servers.h"

#include "tool/openapi/swagger.h"

#include <string.h>

static struct error *fill_variables(struct arena *arena, const json *server, const json *given, const char **out)
{
    struct buffer url = {.arena = arena};
    const char *rest = slice_copy(arena, slice_trim(json_slice(json_get(server, "url"))));
    for (const char *start, *end; (start = strchr(rest, '{')) && (end = strchr(start, '}')); rest = end + 1) {
        const char *name = slice_copy(arena, (struct slice){start + 1, end - start - 1});
        const json *value = json_get(given, name);
        if (!value && !(value = json_get(json_get(json_get(server, "variables"), name), "default")))
            return error_new(arena, ERROR_INVALID,
                             "the server's variable {%s} has no default; give it in server_variables, or set base_url",
                             name);
        buffer_add(&url, (struct slice){rest, start - rest});
        buffer_add(&url, text_shorten(json_to_text(arena, value), 1000));
    }
    buffer_add_text(&url, rest);
    *out = buffer_text(&url);
    return NULL;
}

/* base is what a relative address is relative to, and may be NULL. */
static struct error *first_whole(struct arena *arena, const json *servers, const json *variables, const char *base,
                                 struct url *out)
{
    struct error *first_error = NULL;
    JSON_EACH (server, servers) {
        const char *text = "";
        struct error *error = fill_variables(arena, server.value, variables, &text);
        if (!error && !base && text_starts_with(text, "//"))
            text = text_format(arena, "https:%s", text);
        if (!error && !base && !strstr(text, "://"))
            continue;
        if (!error && !(error = error_prefix(arena, url_resolve(arena, base, *text ? text : "/", out), "its server")))
            return NULL;
        first_error = first_error ? first_error : error;
    }
    if (!json_count(servers) && base)
        return url_resolve(arena, base, "/", out);
    return first_error ? first_error
                       : error_new(arena, ERROR_NOT_FOUND,
                                   "the document names no absolute server; set base_url to the API's address");
}

struct error *servers_choose(const struct document *document, const struct listed_operation *operation,
                             const json *variables, struct url *out)
{
    struct arena *arena = document->arena;
    const json *common = document->is_swagger ? swagger_servers(arena, document->root, operation->source)
                                              : json_get(document->root, "servers");
    const json *own = json_get(operation->source, "servers");
    if (!json_count(own))
        own = json_get(operation->path_item, "servers");
    struct error *error = first_whole(arena, common, variables, document->url, out);
    if (!json_count(own))
        return error;
    /* A file has no address of its own, so the document's server stands in for it. */
    return first_whole(arena, own, variables, document->url || error ? document->url : out->text, out);
}
