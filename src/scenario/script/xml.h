/* XML as a tree of {name, line, attributes, text, children}. External entities are never read. */
#pragma once
#include "base/json.h"

/* encoding overrides the document's own; it may be NULL. An error carries its line. */
[[nodiscard]] struct error *xml_parse(struct arena *arena, struct slice text, const char *encoding, json **out);
