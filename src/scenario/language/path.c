#include "scenario/language/program.h"

#include <string.h>

char *path_resolve(struct arena *arena, const char *base, const char *path)
{
    struct buffer resolved = {.arena = arena};
    path += strspn(path, " ");
    char *rest = text_format(arena, "%s/%s", *path == '/' ? "" : base, path);
    for (const char *written; (written = strsep(&rest, "/"));) {
        struct slice part = slice_trim(slice_of(written));
        if (slice_equal(part, slice_of(".."))) {
            if (resolved.length)
                buffer_truncate(&resolved, strrchr(resolved.data, '/') - resolved.data);
        } else if (part.length && !slice_equal(part, slice_of("."))) {
            buffer_add_byte(&resolved, '/');
            buffer_add(&resolved, part);
        }
    }
    return resolved.length ? resolved.data : text_copy(arena, "/");
}
