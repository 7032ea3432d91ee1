/* http and https addresses, read by the parser of the client that will connect to them. */
#pragma once
#include "base/error.h"

struct url {
    const char *text;   /* the whole, normalised */
    const char *origin; /* scheme://host[:port], in lower case and without a default port */
    const char *host, *path;
    const char *query; /* NULL when there is none */
    bool is_secure;
};

/* Refuses other schemes, and a user name or password in the address. */
[[nodiscard]] struct error *url_parse(struct arena *arena, const char *text, struct url *out);

/* As url_parse, for a reference that may be relative to base. */
[[nodiscard]] struct error *url_resolve(struct arena *arena, const char *base, const char *reference, struct url *out);

/* Adds a path such as "/chat/completions" to that of base, keeping its query. */
char *url_with_path(struct arena *arena, const struct url *base, const char *path);

/* The decoded value of a query's parameter, or NULL. query may be NULL. */
char *url_query_get(struct arena *arena, const char *query, const char *name);

/* As a browser sends it: https://магазин.рф is https://xn--80aairftm.xn--p1ai. */
const char *url_origin_as_sent(struct arena *arena, const char *origin);
