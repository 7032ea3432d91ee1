/* Replies in XML. */
#pragma once
#include "base/json.h"

/*
 * {"root": …} for UTF-8 text, or NULL if that is not XML. An element is its text, or an object of its attributes,
 * its children and its "text". Names lose their prefixes, and may repeat.
 */
const json *xml_to_json(struct arena *arena, struct slice text);
