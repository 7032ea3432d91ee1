#include "api/console/assets.h"

#include "api/core/route.h"

#include <stdlib.h>
#include <string.h>

static const struct {
    const char *suffix, *type;
} media_types[] = {
    {".html", "text/html; charset=utf-8"},
    {".js", "text/javascript; charset=utf-8"},
    {".css", "text/css; charset=utf-8"},
    {".svg", "image/svg+xml"},
    {".woff2", "font/woff2"},
};

static const char *media_type_of(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(media_types); i++)
        if (text_ends_with(name, media_types[i].suffix))
            return media_types[i].type;
    return "application/octet-stream";
}

const struct asset *asset_find(const char *name)
{
    for (const struct asset *asset = embedded_assets; asset->name; asset++)
        if (text_equal(asset->name, name))
            return asset;
    return NULL;
}

static bool accepts_gzip(struct request *request)
{
    char *rest = text_copy(request->arena, request_header(request, "Accept-Encoding"));
    for (const char *coding; (coding = strsep(&rest, ","));) {
        const char *weight = header_parameter(request->arena, coding, "q");
        if (text_equal(header_media_type(request->arena, coding), "gzip"))
            return !weight || strtod(weight, NULL) > 0;
    }
    return false;
}

void asset_reply(struct request *request, const char *name, const char *cache_control)
{
    const struct asset *asset = asset_find(name);
    if (!asset) {
        request_fail(request, error_new(request->arena, ERROR_NOT_FOUND, "there is no such file"));
        return;
    }
    struct headers *headers = &request->exchange->reply_headers;
    headers_set(request->arena, headers, "Cache-Control", cache_control);
    headers_set(request->arena, headers, "ETag", text_format(request->arena, "W/\"%s\"", asset->digest));
    headers_add(request->arena, headers, "Vary", "Accept-Encoding");
    const char *held = request_header(request, "If-None-Match");
    if (held && strstr(held, asset->digest)) {
        request_reply(request, 304, NULL);
        return;
    }
    bool is_gzipped = accepts_gzip(request);
    if (is_gzipped)
        headers_set(request->arena, headers, "Content-Encoding", "gzip");
    exchange_respond(request->exchange, 200, media_type_of(name), is_gzipped ? asset->gzipped : asset->plain);
}
