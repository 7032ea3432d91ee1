/* The keywords of a schema that hold no other schema, from any of OpenAPI's dialects into JSON Schema 2020-12. */
#pragma once
#include "tool/openapi/merge.h"

/* What is malformed is left out: real documents are full of it, and the API itself checks its input. */
json *keywords_convert(struct arena *arena, const struct merged *merged, size_t max_enum_values);

/* Whether it describes the bytes of a file. */
bool keywords_mean_file(const json *keywords);
