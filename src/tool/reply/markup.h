/* XML and HTML, read by libxml2, which is loaded when the first such reply comes. Safe on any thread. */
#pragma once
#include "base/json.h"

/* The document in UTF-8, from the encoding that it names itself. */
[[nodiscard]] struct error *markup_recode_xml(struct arena *arena, struct slice bytes, struct slice *out);

/*
 * {"root": …} for UTF-8 text, or NULL if that is not XML. An element is its text, or an object of its attributes,
 * its children and its "text". Names lose their prefixes, and may repeat.
 */
const json *markup_xml_to_json(struct arena *arena, struct slice text);

/* The same, for reading by name: names that repeat give a list, and "true" and "false" are booleans. */
const json *markup_xml_to_data(struct arena *arena, struct slice text);

/* What a reader sees of a page, a line for each block. Unless is_utf8, the page's own <meta> gives the encoding. */
[[nodiscard]] struct error *markup_html_to_text(struct arena *arena, struct slice bytes, bool is_utf8,
                                                struct slice *out);
