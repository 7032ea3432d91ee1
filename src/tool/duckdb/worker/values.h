/* One column of a chunk of results, read as JSON with nothing rounded. */
#pragma once
#include "base/json.h"
#include "tool/duckdb/worker/library.h"

struct values;

/* Valid while the vector is. The arena also takes the values that are read. */
struct values *values_open(struct arena *arena, struct duck_vector *vector);

/* NULL for a type that has no JSON form. Of a value that is longer than max_bytes only more than that is read. */
json *values_read(const struct values *values, uint64_t row, size_t max_bytes);
