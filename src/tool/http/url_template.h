/* Addresses such as "https://shop.example/orders/{id}?key={{ secrets.key }}". No value can change the origin. */
#pragma once
#include "base/resource.h"
#include "base/template/template.h"

struct url_template {
    const char *origin;
    const struct template *path, *query; /* query is NULL when there is none */
};

/* {name} is short for {{ args.name }}. */
[[nodiscard]] struct error *url_template_compile(struct compilation *compilation, const char *text, const json *names,
                                                 struct url_template *out);

/* A value stays inside its segment of the path; "", "." and ".." are refused. */
[[nodiscard]] struct error *url_template_expand_path(struct arena *arena, const struct url_template *url,
                                                     const json *context, struct buffer *path);
void url_template_expand_query(struct arena *arena, const struct url_template *url, const json *context,
                               struct buffer *query);
