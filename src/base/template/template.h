/* Text and JSON with {{ expressions }} and {% if %} in them. A value is never read as a template again. */
#pragma once
#include "base/template/expression.h"

struct template_part {
    struct slice text;                    /* literal */
    const struct expression *expression;  /* follows the text; NULL in the last part, and before a tag */
    const struct template_branch *branch; /* the {% if %} that it is in, or NULL */
};

/* Open, so that a caller can encode each value for the place that it goes into. */
struct template
{
    LIST(struct template_part) parts;
};

/* Borrows text. NULL text gives a NULL template. names is as for expression_compile. */
[[nodiscard]] struct error *template_compile(struct arena *arena, const char *text, const json *names,
                                             const struct template **out);

/* A missing value renders as nothing, and a NULL template as "". */
const char *template_render(struct arena *arena, const struct template *template, const json *context);

/* The same, where add writes each value. text already holds all that comes before it. */
const char *template_render_with(struct arena *arena, const struct template *template, const json *context,
                                 void (*add)(struct buffer *text, struct slice value));

/* For what was stored when {% %} was plain text: whether a fault is in a tag, and a template that prints the tags. */
bool template_is_fault_of_tag(const struct error *error);
const char *template_quote_tags(struct arena *arena, const char *text);

/* As expression_list_paths. */
void template_list_paths(struct arena *arena, const struct template *template, json *paths);

/* A JSON value whose strings are templates. */
struct json_template;

/* Borrows value. A NULL value gives a NULL template. */
[[nodiscard]] struct error *json_template_compile(struct arena *arena, const json *value, const json *names,
                                                  const struct json_template **out);

/* A string that is a lone {{ }} keeps its value's type, and is left out when the value is missing. */
const json *json_template_render(struct arena *arena, const struct json_template *template, const json *context);

void json_template_list_paths(struct arena *arena, const struct json_template *template, json *paths);
