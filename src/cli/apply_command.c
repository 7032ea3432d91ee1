#include "cli/command.h"
#include "store/rows/resources.h"

static void read_stored(struct transaction *transaction, void *data)
{
    *(struct resource_rows *)data = resources_current(transaction);
}

/* Who made the stored version that this edit would replace, unless a project file did. */
static const char *overwritten_author(const struct resource_rows *stored, const struct edit *edit)
{
    LIST_EACH (row, stored->list)
        if (edit->changed && !edit->type->is_draft && text_equal(row->type, edit->type->type->name) &&
            text_equal(row->name, edit->name))
            return text_equal(row->author, FOLDER_AUTHOR) ? NULL : row->author;
    return NULL;
}

static bool has_other_authors(const struct resource_rows *stored)
{
    LIST_EACH (row, stored->list)
        if (!text_equal(row->author, FOLDER_AUTHOR))
            return true;
    return false;
}

static struct error *refuse_overwriting(struct arena *arena, const struct resource_rows *stored,
                                        const struct change *trial)
{
    struct error *errors = NULL;
    LIST_EACH (edit, trial->edits.list) {
        const char *author = overwritten_author(stored, edit);
        if (author)
            error_append(&errors, error_new(arena, ERROR_CONFLICT,
                                            "%s was last changed by %s, in the console or through the API; copy that "
                                            "edit into the file, or overwrite it with --force",
                                            resource_pointer(arena, edit->type, edit->name) + 1, author));
    }
    return errors;
}

static void print_changes(struct arena *arena, const struct resource_rows *stored, const struct change *change)
{
    command_print_errors(stdout, "advice", change->advice);
    size_t count = 0;
    LIST_EACH (edit, change->edits.list) {
        if (!edit->changed)
            continue;
        const char *name = resource_pointer(arena, edit->type, edit->name) + 1;
        const char *author = overwritten_author(stored, edit);
        if (change->is_trial)
            printf("would %s %s%s\n", edit->config ? "store" : "delete", name,
                   author ? text_format(arena, ", over an edit by %s, which needs --force", author) : "");
        else
            printf("%s %s\n", edit->config ? "stored" : "deleted", name);
        count++;
    }
    printf("%zu %s\n", count, change->is_trial ? "would change" : "changed");
}

static int apply(struct app *app, const struct arguments *arguments)
{
    const json *options = arguments->options;
    const char *folder = arguments->words[0];
    enum apply_mode mode = json_get(options, "replace") ? APPLY_REPLACING : APPLY_ALL;
    struct change trial = {.arena = app->arena, .is_trial = true};
    struct change applied = {.arena = app->arena, .is_trial = json_get(options, "dry-run")};
    struct resource_rows stored = {0};
    struct error *errors = app_open_workspace(app, options, false);
    if (!errors && !json_get(options, "force"))
        errors = store_write_now(app->runtime.store, app->arena, read_stored, &stored);
    /* Only a build tells whether the file differs from what somebody else has stored. */
    if (!errors && !applied.is_trial && has_other_authors(&stored) &&
        !(errors = app_apply_folder(app, folder, mode, &trial)))
        errors = refuse_overwriting(app->arena, &stored, &trial);
    if (errors || (errors = app_apply_folder(app, folder, mode, &applied)))
        return command_report(errors);
    print_changes(app->arena, &stored, &applied);
    return 0;
}

const struct command apply_command = {
    .name = "apply",
    .usage = "apply DIR [--dry-run] [--force] [--replace] [--data DIR] [--workspace ID]",
    .summary = "store a project, also while its server runs",
    .details = "Stores every resource of DIR/beseda.yaml, and deletes those that the project named before and no\n"
               "longer does, from whichever folder. Other resources stay. With any fault nothing is stored, nor if\n"
               "an edit made in the console or through the API would be lost.\n"
               "A running server takes the change at once, and each change is a version that can be restored.\n\n"
               "Example:\n"
               "  beseda apply my-project --data /var/lib/beseda",
    .min_words = 1,
    .max_words = 1,
    .options = {{"dry-run", NULL, "print what would change, and store nothing"},
                {"force", NULL, "overwrite edits made in the console or through the API"},
                {"replace", NULL, "take the place of every project that shares a resource with this one"},
                DATA_OPTION,
                WORKSPACE_OPTION},
    .run = apply,
};
