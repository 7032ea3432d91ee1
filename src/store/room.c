/*
 * Erasing and signing in are writes too, so a file beside SQLite's holds a reserve of disk space. It is given up a
 * slice at a time, since whatever has filled the disk may take all that is free. PostgreSQL's disk cannot be seen from
 * here: it counts as nearly full for a while after it has refused a write.
 */
#include "store/room.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/metrics.h"
#include "store/engine.h"

#include <fcntl.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

enum {
    MAX_RESERVE_BYTES = 64 << 20,
    MAX_MARGIN_BYTES = 256 << 20, /* above the reserve, and not for guests */
    SHARE_OF_SMALL_DISK = 8,      /* each of those takes at most this part of the disk */
    SLICES = 16,
    REFUSAL_MEMORY_MS = 10 * SECOND_MS,
};

METRIC(room_level, METRIC_GAUGE, "beseda_store_fullness", "0 with room; 1 when guests are refused; 2 when all are.");

struct reserve {
    int descriptor;
    int64_t full_bytes, margin_bytes;
    pthread_mutex_t lock; /* over changes of the file */
    _Atomic int64_t held_bytes;
    _Atomic int64_t reusable_bytes; /* SQLite's file does not shrink, but it fills its free pages first */
    atomic_bool is_tight;           /* so those are counted at every commit */
};

static int64_t slice_bytes(const struct reserve *reserve)
{
    return reserve->full_bytes / SLICES;
}

static int64_t free_bytes(const struct reserve *reserve)
{
    struct statvfs disk;
    return fstatvfs(reserve->descriptor, &disk) ? INT64_MAX / 2 : (int64_t)(disk.f_bavail * disk.f_frsize);
}

/* The file's length stays 0, so that no copy of the folder carries it. */
static void hold(struct reserve *reserve, int64_t bytes)
{
    struct stat status;
    pthread_mutex_lock(&reserve->lock);
    bool may_allocate = bytes >= reserve->held_bytes || !ftruncate(reserve->descriptor, 0);
    if (may_allocate && bytes > 0)
        fallocate(reserve->descriptor, FALLOC_FL_KEEP_SIZE, 0, bytes);
    reserve->held_bytes = fstat(reserve->descriptor, &status) ? 0 : MIN(status.st_blocks * DEV_BSIZE, MAX(bytes, 0));
    pthread_mutex_unlock(&reserve->lock);
}

static bool give_up_slice(struct reserve *reserve)
{
    if (!reserve || !reserve->held_bytes)
        return false;
    hold(reserve, reserve->held_bytes - slice_bytes(reserve));
    return true;
}

static void close_reserve(void *reserve)
{
    close(((struct reserve *)reserve)->descriptor);
}

void room_open(struct engine *engine, const char *folder)
{
    struct statvfs disk;
    struct stat status;
    const char *path = text_format(engine->arena, "%s/beseda.reserve", folder);
    int descriptor = open(path, O_RDWR | O_CLOEXEC | (engine->is_server ? O_CREAT : 0), 0600);
    if (descriptor < 0)
        return;
    struct reserve *reserve = ARENA_NEW(engine->arena, struct reserve);
    *reserve = (struct reserve){.descriptor = descriptor, .is_tight = true};
    arena_on_free(engine->arena, close_reserve, reserve);
    if (fstatvfs(descriptor, &disk) || !disk.f_blocks || fstat(descriptor, &status))
        return;
    int64_t share = (int64_t)(disk.f_blocks * disk.f_frsize) / SHARE_OF_SMALL_DISK;
    reserve->full_bytes = MIN(share, MAX_RESERVE_BYTES);
    reserve->margin_bytes = MIN(share, MAX_MARGIN_BYTES);
    reserve->held_bytes = MIN(status.st_blocks * DEV_BSIZE, reserve->full_bytes);
    pthread_mutex_init(&reserve->lock, NULL);
    engine->reserve = reserve;
    /* The log must be written back while the reserve could still pay for that. */
    engine->address.max_log_bytes = reserve->full_bytes / 4;
    /* Opening the database makes its log and its shared memory. */
    if (free_bytes(reserve) < slice_bytes(reserve))
        give_up_slice(reserve);
}

bool room_make(struct engine *engine)
{
    if (give_up_slice(engine->reserve))
        return true;
    engine->refused_at_ms = clock_steady_ms();
    return false;
}

void room_note_commit(struct engine *engine, struct database *database, bool has_erased)
{
    if (engine->reserve && (has_erased || engine->reserve->is_tight))
        engine->reserve->reusable_bytes = sqlite_reusable_bytes(database);
}

/* A filesystem that cannot allocate ahead leaves the reserve as free space, which counts the same. */
static enum store_room measure(struct reserve *reserve, bool may_refill)
{
    int64_t spare = free_bytes(reserve) - (reserve->full_bytes - reserve->held_bytes);
    if (may_refill && reserve->held_bytes < reserve->full_bytes && spare >= slice_bytes(reserve))
        hold(reserve, reserve->full_bytes);
    reserve->is_tight = spare < 2 * reserve->margin_bytes;
    spare += reserve->reusable_bytes;
    return spare < slice_bytes(reserve)    ? STORE_FULL
           : spare < reserve->margin_bytes ? STORE_NEARLY_FULL
                                           : STORE_HAS_ROOM;
}

static const char *const descriptions[] = {
    [STORE_HAS_ROOM] = "the store's disk has room again",
    [STORE_NEARLY_FULL] = "the store's disk is nearly full, so guests are refused; erase conversations or free space",
    [STORE_FULL] = "the store's disk is full, so new messages are refused; erase conversations or free space",
};

enum store_room store_room(struct store *store)
{
    struct engine *engine = store->engine;
    int64_t refused_at_ms = engine->refused_at_ms;
    enum store_room room =
        refused_at_ms && clock_steady_ms() - refused_at_ms < REFUSAL_MEMORY_MS ? STORE_NEARLY_FULL : STORE_HAS_ROOM;
    if (engine->reserve)
        room = measure(engine->reserve, engine->is_server);
    if (room != engine->room) {
        METRIC_ADD(room_level, (int)room - (int)engine->room);
        (room == STORE_HAS_ROOM ? log_info : log_error)("%s", descriptions[room]);
    }
    return engine->room = room;
}

struct error *store_room_error(struct arena *arena, enum store_room room)
{
    return room == STORE_HAS_ROOM ? NULL : error_new(arena, ERROR_UNAVAILABLE, "%s", descriptions[room]);
}
