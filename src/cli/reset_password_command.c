#include "api/accounts/password.h"
#include "base/token.h"
#include "cli/command.h"
#include "project/users.h"

enum { PASSWORD_CHARACTERS = 20 };

static void write_user(struct transaction *transaction, void *data)
{
    const struct user_row *user = data;
    user_rows_put(transaction, user);
    audit_add(transaction, &(struct actor){"command", "reset-password"}, "user.changed",
              text_format(transaction->arena, "users/%s", user->login),
              json_parse_or_null(transaction->arena, slice_of("{\"fields\": [\"password\"]}")));
}

static int reset_password(struct app *app, const struct arguments *arguments)
{
    struct arena *arena = app->arena;
    struct error *error = app_open_workspace(app, arguments->options, true);
    if (error)
        return command_report(error);
    const struct user_row *known =
        map_get(&project_snapshot(app->project)->users_by_login, user_fold_login(arena, arguments->words[0]));
    if (!known)
        return command_report(error_new(arena, ERROR_NOT_FOUND, "nobody has the login \"%s\" in the workspace %s",
                                        arguments->words[0], app->workspace->handle));
    const char *password = text_format(arena, "%.*s", PASSWORD_CHARACTERS, token_new_secret(arena, ""));
    char hash[PASSWORD_HASH_BYTES];
    struct user_row user = {text_copy(arena, known->id),
                            text_copy(arena, known->login),
                            text_copy(arena, known->name),
                            text_copy(arena, known->role),
                            hash,
                            known->created_at};
    error = password_hash_now(password, hash)
                ? project_change_now(app->project, &(struct change){arena, .write_more = write_user, .user = &user})
                : error_new(arena, ERROR_UNAVAILABLE, "there is no memory to hash a password");
    if (!error)
        printf("%s\n", password);
    return command_report(error);
}

const struct command reset_password_command = {
    .name = "reset-password",
    .usage = "reset-password LOGIN [--data DIR] [--workspace ID]",
    .summary = "give a user a new password, and print it",
    .details = "For when no owner can sign in. It ends the user's sessions, also on a running server, and is written\n"
               "to the workspace's audit trail.\n\n"
               "Example:\n"
               "  sudo -u beseda beseda reset-password anna@example.com --data /var/lib/beseda",
    .min_words = 1,
    .max_words = 1,
    .options = {DATA_OPTION, WORKSPACE_OPTION},
    .run = reset_password,
};
