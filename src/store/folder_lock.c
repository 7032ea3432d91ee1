#include "base/file.h"
#include "store/engine.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>
#include <uv.h>

struct folder_lock {
    int descriptor;
    uv_fs_event_t *watcher;
};

static void on_signal(uv_fs_event_t *watcher, [[maybe_unused]] const char *name, [[maybe_unused]] int events,
                      [[maybe_unused]] int status)
{
    engine_deliver(watcher->data, &(struct notice){0});
}

const char *sqlite_path(struct arena *arena, const char *folder)
{
    return text_format(arena, "%s/beseda.db", folder);
}

/* SQLite itself would make it readable by everyone. */
struct error *sqlite_make_file(struct arena *arena, const struct store_options *options)
{
    const char *folder = options->folder;
    if (options->must_exist && access(sqlite_path(arena, folder), F_OK))
        return error_new(arena, ERROR_NOT_FOUND, "there is no store in %s; name its folder with --data", folder);
    struct error *error = file_make_folder(arena, folder);
    mknod(sqlite_path(arena, folder), S_IFREG | 0600, 0);
    return error;
}

static const char *lock_path(struct arena *arena, const char *folder)
{
    return text_format(arena, "%s/beseda.lock", folder);
}

bool folder_lock_is_held(struct arena *arena, const char *folder)
{
    int descriptor = open(lock_path(arena, folder), O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    bool is_held = flock(descriptor, LOCK_SH | LOCK_NB);
    close(descriptor);
    return is_held;
}

struct error *folder_lock_open(struct arena *arena, struct engine *engine, const struct store_options *options)
{
    const char *folder = options->folder, *path = lock_path(arena, folder);
    struct error *error = sqlite_make_file(arena, options);
    if (error)
        return error;
    int descriptor = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (descriptor < 0)
        return file_error(arena, "open", path);
    struct folder_lock *lock = engine->folder_lock = ARENA_NEW(engine->arena, struct folder_lock);
    lock->descriptor = descriptor;
    if (!options->is_exclusive)
        return NULL;
    if (flock(descriptor, LOCK_EX | LOCK_NB))
        return error_new(arena, ERROR_CONFLICT, "another server is using %s; stop it, or choose another --data",
                         folder);
    lock->watcher = memory_zeroed(sizeof *lock->watcher);
    uv_fs_event_init(loop_uv(engine->loop), lock->watcher);
    lock->watcher->data = engine;
    uv_fs_event_start(lock->watcher, on_signal, path, 0);
    return NULL;
}

void folder_lock_signal(struct folder_lock *lock)
{
    if (lock && !lock->watcher)
        futimens(lock->descriptor, NULL);
}

void folder_lock_close(struct folder_lock *lock)
{
    if (!lock)
        return;
    loop_close_handle(lock->watcher);
    close(lock->descriptor);
}
