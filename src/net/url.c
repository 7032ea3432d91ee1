#include "net/url.h"

#include "base/percent.h"

#include <ctype.h>
#include <curl/curl.h>
#include <locale.h>
#include <string.h>

static char *part_of(struct arena *arena, CURLU *parsed, CURLUPart part, unsigned flags)
{
    char *text = NULL;
    curl_url_get(parsed, part, &text, flags);
    char *copy = text_copy(arena, text);
    curl_free(text);
    return copy;
}

static struct error *read_parts(struct arena *arena, CURLU *parsed, struct url *out)
{
    const char *scheme = part_of(arena, parsed, CURLUPART_SCHEME, 0);
    char *host = part_of(arena, parsed, CURLUPART_HOST, 0);
    if ((!text_equal(scheme, "http") && !text_equal(scheme, "https")) || !host)
        return error_new(arena, ERROR_INVALID, "the address must start with http:// or https://");
    if (part_of(arena, parsed, CURLUPART_USER, 0))
        return error_new(arena, ERROR_INVALID, "the address cannot hold a user name or password; put them under auth");
    host = text_in_case(arena, slice_of(host), tolower);
    const char *port = part_of(arena, parsed, CURLUPART_PORT, CURLU_NO_DEFAULT_PORT);
    *out = (struct url){.origin = text_format(arena, "%s://%s%s%s", scheme, host, port ? ":" : "", port ? port : ""),
                        .host = host,
                        .path = part_of(arena, parsed, CURLUPART_PATH, 0),
                        .query = part_of(arena, parsed, CURLUPART_QUERY, 0),
                        .is_secure = text_equal(scheme, "https")};
    out->text = url_with_path(arena, out, "");
    return NULL;
}

struct error *url_resolve(struct arena *arena, const char *base, const char *reference, struct url *out)
{
    CURLU *parsed = curl_url();
    CURLUcode code = base ? curl_url_set(parsed, CURLUPART_URL, base, 0) : CURLUE_OK;
    if (!code)
        code = curl_url_set(parsed, CURLUPART_URL, reference, 0);
    struct error *error = code ? error_new(arena, ERROR_INVALID,
                                           "not a valid address (%s); write it in full, as in https://example.com/api",
                                           curl_url_strerror(code))
                               : read_parts(arena, parsed, out);
    curl_url_cleanup(parsed);
    return error;
}

struct error *url_parse(struct arena *arena, const char *text, struct url *out)
{
    return url_resolve(arena, NULL, text, out);
}

const char *url_origin_as_sent(struct arena *arena, const char *origin)
{
    /* libcurl reads the name in the locale's encoding. */
    locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL), usual = uselocale(utf8);
    CURLU *parsed = curl_url();
    const char *host =
        curl_url_set(parsed, CURLUPART_URL, origin, 0) ? NULL : part_of(arena, parsed, CURLUPART_HOST, CURLU_PUNYCODE);
    struct url url;
    bool is_converted = host && !curl_url_set(parsed, CURLUPART_HOST, host, 0) && !read_parts(arena, parsed, &url);
    curl_url_cleanup(parsed);
    uselocale(usual);
    if (utf8)
        freelocale(utf8);
    return is_converted ? url.origin : origin;
}

char *url_with_path(struct arena *arena, const struct url *base, const char *path)
{
    int kept = (int)strlen(base->path) - (*path && text_ends_with(base->path, "/"));
    return text_format(arena, "%s%.*s%s%s%s", base->origin, kept, base->path, path, base->query ? "?" : "",
                       base->query ? base->query : "");
}

char *url_query_get(struct arena *arena, const char *query, const char *name)
{
    while (query && *query) {
        size_t pair_length = strcspn(query, "&"), name_length = strcspn(query, "&=");
        if (text_equal(percent_decode(arena, (struct slice){query, name_length}, true), name)) {
            size_t skipped = name_length + (name_length < pair_length);
            return percent_decode(arena, (struct slice){query + skipped, pair_length - skipped}, true);
        }
        query += pair_length + (query[pair_length] == '&');
    }
    return NULL;
}
