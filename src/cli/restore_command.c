#include "cli/command.h"
#include "store/backup.h"

static int restore(struct app *app, const struct arguments *arguments)
{
    struct store_options store = {json_get_text(arguments->options, "data"), app->store_url};
    int64_t row_count = 0;
    struct error *error = app_check_user(app->arena, store.folder);
    error = error ? error : backup_restore(app->arena, &store, arguments->words[0], &row_count);
    if (!error)
        printf("restored %lld rows. Serve them with their master key: BESEDA_MASTER_KEY, or %s/master.key.\n",
               (long long)row_count, store.folder);
    return command_report(error);
}

const struct command restore_command = {
    .name = "restore",
    .usage = "restore FILE [--data DIR] [--store URL]",
    .summary = "make a store from a backup, on SQLite or PostgreSQL",
    .details =
        "Fills a folder or a database that holds no store yet; with any fault, it still holds none. A backup of\n"
        "either kind of store fits both, so this also moves an install from SQLite to PostgreSQL and back.\n\n"
        "Example:\n"
        "  beseda restore beseda.backup --store postgres://beseda@db.internal/beseda",
    .min_words = 1,
    .max_words = 1,
    .options = {DATA_OPTION},
    .run = restore,
};
