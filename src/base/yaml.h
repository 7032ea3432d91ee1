/* YAML as JSON values, with the scalar types of YAML 1.2: "no" and 12:30 are text. */
#pragma once
#include "base/json.h"

/* Aliases may add this many values to those that are written out. */
enum { YAML_MAX_ALIASED_VALUES = 1000000 };

struct yaml_lines;

/* An error carries its line. An empty document is null. lines may be NULL. An alias shares its anchor's members. */
[[nodiscard]] struct error *yaml_parse(struct arena *arena, struct slice text, json **out, struct yaml_lines **lines);

/* The line of the value at a JSON pointer, or of its nearest ancestor that exists. */
unsigned yaml_line(const struct yaml_lines *lines, const char *pointer);

/* For text that is compiled into the program. */
json *yaml_parse_embedded(struct arena *arena, const char *text);

void yaml_write(struct buffer *buffer, const json *value);
