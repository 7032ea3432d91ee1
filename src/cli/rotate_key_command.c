#include "cli/command.h"
#include "project/reseal.h"
#include "store/master_key.h"

static int rotate_key(struct app *app, const struct arguments *arguments)
{
    struct store_options storing = {
        .folder = json_get_text(arguments->options, "data"), .must_exist = true, .is_exclusive = true};
    struct rotation rotation = {.reseal = reseal_workspace};
    struct error *error = app_open_store(app, &storing, false);
    if (error || (error = master_key_rotate(app->arena, app->runtime.store, app->runtime.vault, &rotation)))
        return command_report(error);
    printf("Secrets sealed under the new key: %zu\n", rotation.secret_count);
    if (rotation.key_path)
        printf("The new key is in %s. Earlier backups need the old one, so move it to a safe place: %s\n",
               rotation.key_path, rotation.old_key_path);
    else
        puts("Set BESEDA_MASTER_KEY to the new key before the next start. Earlier backups need the old one.");
    return 0;
}

const struct command rotate_key_command = {
    .name = "rotate-key",
    .usage = "rotate-key [--data DIR]",
    .summary = "encrypt the secrets under a new master key",
    .details = "Encrypts every secret and OAuth token again, in one transaction. Stop the servers first.\n"
               "Afterwards users sign in again, and conversations need fresh tokens. API keys go on working.\n\n"
               "The new key is BESEDA_NEW_MASTER_KEY. Where the key is the file master.key, a random one is made\n"
               "by default, and the file is replaced.\n\n"
               "Example:\n"
               "  sudo -u beseda beseda rotate-key --data /var/lib/beseda",
    .options = {DATA_OPTION},
    .run = rotate_key,
};
