#include "project/listing.h"

#include "base/file.h"

#include <errno.h>
#include <fts.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

/* Word keeps a file named ~$… beside one that is open. */
static bool is_wanted_name(struct arena *arena, const char *name, const char *extensions)
{
    const char *extension = strrchr(name, '.');
    return extension && !text_equal(name, "beseda.yaml") && *name != '~' &&
           strcasestr(extensions, text_format(arena, "%s ", extension));
}

/* A folder may come from anyone, and a link in it must not bring the machine's other files into the project. */
static bool is_inside(const char *folder, const char *path)
{
    char real_folder[PATH_MAX], real_path[PATH_MAX];
    if (!realpath(folder, real_folder) || !realpath(path, real_path) || !text_starts_with(real_path, real_folder))
        return false;
    char next = real_path[strlen(real_folder)];
    return !next || next == '/';
}

struct error *listing_read(struct arena *arena, const char *path, const char *extensions, struct listing *out)
{
    char *roots[] = {text_format(arena, "%s/.", path), NULL};
    FTS *walk = fts_open(roots, FTS_LOGICAL | FTS_NOCHDIR, NULL);
    struct error *error = walk ? NULL : file_error(arena, "read the folder", path);
    for (FTSENT *entry; !error && (entry = fts_read(walk));) {
        bool is_attachment = text_equal(extensions, LISTING_SOURCES) &&
                             text_starts_with(entry->fts_path + strlen(roots[0]), "/attachments/");
        bool is_wanted =
            entry->fts_info == FTS_F && (is_attachment || is_wanted_name(arena, entry->fts_name, extensions));
        if (entry->fts_level && (*entry->fts_name == '.' || text_equal(entry->fts_name, "node_modules"))) {
            fts_set(walk, entry, FTS_SKIP);
        } else if (entry->fts_info == FTS_DNR || entry->fts_info == FTS_ERR || entry->fts_info == FTS_NS) {
            errno = entry->fts_errno;
            error = file_error(arena, "read the folder", entry->fts_level ? entry->fts_path : path);
        } else if ((is_wanted || entry->fts_info == FTS_D) && !is_inside(path, entry->fts_path)) {
            error = error_new(arena, ERROR_INVALID, "%s is a link that leads out of the folder %s; put a copy there",
                              entry->fts_path + strlen(roots[0]) + 1, path);
        } else if (is_wanted) {
            LIST_PUSH(arena, out->names, text_copy(arena, entry->fts_path + strlen(roots[0]) + 1));
        }
        if (out->names.count > LISTING_MAX_FILES)
            error = error_new(arena, ERROR_TOO_LARGE, "the folder %s has more than %d files", path, LISTING_MAX_FILES);
    }
    if (walk)
        fts_close(walk);
    return error;
}
