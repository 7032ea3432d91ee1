#include "project/listing.h"

#include "base/file.h"

#include <errno.h>
#include <fts.h>
#include <string.h>

static bool is_source(struct arena *arena, const char *name)
{
    const char *extension = strrchr(name, '.');
    return extension && !text_equal(name, "beseda.yaml") &&
           strcasestr(".sc .js .mjs .csv .yaml .yml .json .xml ", text_format(arena, "%s ", extension));
}

struct error *listing_read(struct arena *arena, const char *path, struct listing *out)
{
    char *roots[] = {text_format(arena, "%s/.", path), NULL};
    FTS *walk = fts_open(roots, FTS_LOGICAL | FTS_NOCHDIR, NULL);
    struct error *error = walk ? NULL : file_error(arena, "read the folder", path);
    for (FTSENT *entry; !error && (entry = fts_read(walk));) {
        if (entry->fts_level && (*entry->fts_name == '.' || text_equal(entry->fts_name, "node_modules"))) {
            fts_set(walk, entry, FTS_SKIP);
        } else if (entry->fts_info == FTS_DNR || entry->fts_info == FTS_ERR || entry->fts_info == FTS_NS) {
            errno = entry->fts_errno;
            error = file_error(arena, "read the folder", entry->fts_level ? entry->fts_path : path);
        } else if (entry->fts_info == FTS_F && is_source(arena, entry->fts_name)) {
            LIST_PUSH(arena, out->names, text_copy(arena, entry->fts_path + strlen(roots[0]) + 1));
        }
        if (out->names.count > LISTING_MAX_FILES)
            error = error_new(arena, ERROR_TOO_LARGE, "the folder %s has more than %d files", path, LISTING_MAX_FILES);
    }
    if (walk)
        fts_close(walk);
    return error;
}
