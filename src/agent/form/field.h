/* One field of a form: its type, its limits and the reading of an answer. */
#pragma once
#include "base/template/expression.h"
#include "conversation/settings.h"

enum { FIELD_MAX_CHARACTERS = 4000 };

struct field {
    const char *name;
    const struct field_type *type;
    const json *config;
    bool is_required;
    const struct expression *source, *skip_if;
    const struct field_checks *checks; /* NULL unless a function checks it or lists its choices */
};

/* names are those for "skip_if". Errors point into config. */
[[nodiscard]] struct error *field_compile(struct arena *arena, const json *config, const struct settings *settings,
                                          const json *names, struct field *out);

/* The JSON Schema that the model is shown for its answer. */
json *field_schema(struct arena *arena, const struct field *field);

/* Gives the answer in its one stored form; or why it is refused, as "must be …". */
const char *field_read(struct arena *arena, const struct field *field, const struct settings *settings, int64_t now_ms,
                       const json *answer, const json **out);
