#include "store/store.h"

#include "base/file.h"
#include "store/database.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>
#include <uv.h>

/*
 * A commit costs about the same for one row as for a hundred, but waiting gathers rows only when many are writing.
 * A few writers would just be slowed.
 */
enum { COMMIT_INTERVAL_MS = 10, MANY_WRITERS = 64, READER_THREADS = 2 };

struct store {
    struct arena *arena;
    struct loop *loop;
    const struct database_driver *driver;
    const char *folder, *location, *signal_path;
    struct database *writer_database;
    struct workers *writer, *readers, *searchers;
    int lock_descriptor;

    uv_fs_event_t *watcher;
    void (*on_change)(void *user);
    void *watcher_user;
};

static struct store_job *job_of(struct work *work)
{
    return CONTAINER_OF(work, struct store_job, work);
}

static struct transaction transaction_for(const struct store_job *job, struct database *database)
{
    return (struct transaction){.database = database, .arena = job->arena, .workspace = DEFAULT_WORKSPACE};
}

/* Runs the jobs from first up to end in one transaction. On failure only the job that met it has an error. */
static bool run_together(struct database *database, enum database_access access, struct work *first, struct work *end)
{
    for (struct work *work = first; work != end; work = TAILQ_NEXT(work, link)) {
        struct store_job *job = job_of(work);
        struct transaction transaction = transaction_for(job, database);
        if (work == first)
            database->driver->begin(&transaction, access);
        if (!transaction.error)
            job->run(&transaction, job->user);
        if (TAILQ_NEXT(work, link) == end)
            database->driver->commit(&transaction);
        if ((job->error = transaction.error)) {
            database->driver->roll_back(database);
            return false;
        }
    }
    return true;
}

/* Failures are rare, so a group takes no savepoints: when it fails, each of its jobs runs alone. */
static void write_batch(void *data, struct work_list *batch)
{
    struct store *store = data;
    struct work *work = TAILQ_FIRST(batch);
    if (run_together(store->writer_database, DATABASE_WRITE, work, NULL) || !TAILQ_NEXT(work, link))
        return;
    TAILQ_FOREACH (work, batch, link)
        run_together(store->writer_database, DATABASE_WRITE, work, TAILQ_NEXT(work, link));
}

static void read_one(struct work *work, void **thread_state)
{
    struct store_job *job = job_of(work);
    struct database *database = *thread_state;
    job->error = database ? NULL : job->store->driver->open(job->arena, job->store->location, DATABASE_READ, &database);
    *thread_state = database;
    if (!job->error)
        run_together(database, DATABASE_READ, work, NULL);
}

static void close_database(void *data)
{
    struct database *database = data;
    database->driver->close(database);
}

static void finish_job(struct work *work)
{
    struct store_job *job = job_of(work);
    job->done(job->user, job->error);
}

static void submit(struct store *store, struct workers *workers, struct store_job *job)
{
    job->store = store;
    job->work = (struct work){.run = read_one, .done = finish_job};
    /* A store in memory has one connection, the writer's. */
    workers_submit(store->folder ? workers : store->writer, &job->work);
}

void store_write(struct store *store, struct store_job *job)
{
    submit(store, store->writer, job);
}

void store_expect_writers(struct store *store, size_t count)
{
    workers_pace(store->writer, count >= MANY_WRITERS ? COMMIT_INTERVAL_MS : 0);
}

void store_read(struct store *store, struct store_job *job)
{
    submit(store, store->readers, job);
}

void store_search(struct store *store, struct store_job *job)
{
    submit(store, store->searchers, job);
}

struct awaited_job {
    void (*run)(struct transaction *transaction, void *user);
    void *user;
    bool is_done;
};

static void run_awaited(struct transaction *transaction, void *data)
{
    struct awaited_job *awaited = data;
    awaited->run(transaction, awaited->user);
}

static void finish_awaited(void *data, [[maybe_unused]] struct error *error)
{
    ((struct awaited_job *)data)->is_done = true;
}

struct error *store_write_now(struct store *store, struct arena *arena,
                              void (*run)(struct transaction *transaction, void *user), void *user)
{
    struct awaited_job awaited = {.run = run, .user = user};
    struct store_job job = {.arena = arena, .run = run_awaited, .done = finish_awaited, .user = &awaited};
    store_write(store, &job);
    loop_run_until(store->loop, &awaited.is_done);
    return job.error;
}

/* The database file is made first, since SQLite would make it readable by everyone. */
static struct error *prepare_folder(struct arena *arena, struct store *store, const struct store_options *options)
{
    store->location = text_format(store->arena, "%s/beseda.db", store->folder);
    store->signal_path = text_format(store->arena, "%s/beseda.lock", store->folder);
    if (options->must_exist && access(store->location, F_OK))
        return error_new(arena, ERROR_NOT_FOUND, "there is no store in %s; name its folder with --data", store->folder);
    struct error *error = file_make_folder(arena, store->folder);
    if (error)
        return error;
    mknod(store->location, S_IFREG | 0600, 0);
    store->lock_descriptor = open(store->signal_path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (store->lock_descriptor < 0)
        return file_error(arena, "open", store->signal_path);
    if (options->is_exclusive && flock(store->lock_descriptor, LOCK_EX | LOCK_NB))
        return error_new(arena, ERROR_CONFLICT, "another server is using %s; stop it, or choose another --data",
                         store->folder);
    return NULL;
}

static void migrate(struct transaction *transaction, [[maybe_unused]] void *user)
{
    database_migrate(transaction);
}

struct error *store_open(struct arena *arena, struct loop *loop, const struct store_options *options,
                         struct store **out)
{
    struct arena *own = arena_new();
    struct store *store = ARENA_NEW(own, struct store);
    *store = (struct store){.arena = own,
                            .loop = loop,
                            .driver = &sqlite_driver,
                            .folder = text_copy(own, options->folder),
                            .location = ":memory:",
                            .lock_descriptor = -1};
    store->writer =
        workers_new(loop, &(struct workers_options){.max_threads = 1, .run_batch = write_batch, .user = store});
    struct workers_options reading = {.max_threads = READER_THREADS, .free_thread_state = close_database};
    store->readers = workers_new(loop, &reading);
    store->searchers = workers_new(loop, &reading);

    struct error *error = store->folder ? prepare_folder(arena, store, options) : NULL;
    if (!error)
        error = store->driver->open(arena, store->location, DATABASE_WRITE, &store->writer_database);
    if (!error)
        error = store_write_now(store, arena, migrate, NULL);
    if (error)
        store_close(store);
    *out = error ? NULL : store;
    return error;
}

void store_close(struct store *store)
{
    if (!store)
        return;
    loop_close_handle(store->watcher);
    workers_free(store->searchers);
    workers_free(store->readers);
    workers_free(store->writer);
    if (store->writer_database)
        close_database(store->writer_database);
    if (store->lock_descriptor >= 0)
        close(store->lock_descriptor);
    arena_free(store->arena);
}

const char *store_folder(const struct store *store)
{
    return store->folder;
}

void store_announce_change(struct store *store)
{
    if (store->lock_descriptor >= 0)
        futimens(store->lock_descriptor, NULL);
}

static void on_signal(uv_fs_event_t *watcher, [[maybe_unused]] const char *name, [[maybe_unused]] int events,
                      [[maybe_unused]] int status)
{
    struct store *store = watcher->data;
    store->on_change(store->watcher_user);
}

void store_watch_changes(struct store *store, void (*on_change)(void *user), void *user)
{
    loop_close_handle(store->watcher);
    store->watcher = NULL;
    store->on_change = on_change;
    store->watcher_user = user;
    if (!on_change || !store->folder)
        return;
    store->watcher = memory_zeroed(sizeof *store->watcher);
    uv_fs_event_init(loop_uv(store->loop), store->watcher);
    store->watcher->data = store;
    uv_fs_event_start(store->watcher, on_signal, store->signal_path, 0);
}
