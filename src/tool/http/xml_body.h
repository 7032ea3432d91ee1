/* A request's body that is a template of XML. */
#pragma once
#include "base/template/template.h"

[[nodiscard]] struct error *xml_body_compile(struct arena *arena, const json *body, const json *names,
                                             const struct template **out);

/* Whatever a value holds, it stays text: in an element, an attribute or a CDATA section. */
struct slice xml_body_render(struct arena *arena, const struct template *template, const json *context);
