#include "base/resource.h"

#include "base/clock.h"

#include <string.h>

void compilation_add_destination(struct compilation *compilation, const char *origin)
{
    if (!json_has_text(compilation->destinations, origin))
        json_push(compilation->arena, compilation->destinations, json_new_text(compilation->arena, origin));
}

bool config_is_pasted(const char *text)
{
    return *text == '{' || strchr(text, '\n');
}

int64_t config_duration_ms(const json *config, const char *key)
{
    struct arena *scratch = arena_new();
    int64_t duration_ms = 0;
    bool valid = !duration_parse(scratch, json_get_text(config, key), &duration_ms);
    arena_free(scratch);
    return valid ? duration_ms : 0;
}
