#include "cli/command.h"

static int apply(struct app *app, const struct arguments *arguments)
{
    struct change applied = {.arena = app->arena};
    enum apply_mode mode = json_get(arguments->options, "replace") ? APPLY_REPLACING : APPLY_ALL;
    struct error *errors = app_open_workspace(app, arguments->options, false);
    if (errors || (errors = app_apply_folder(app, arguments->words[0], mode, &applied)))
        return command_report(errors);
    command_print_errors(stdout, "advice", applied.advice);
    size_t count = 0;
    LIST_EACH (edit, applied.edits.list) {
        if (edit->changed)
            printf("%s %s\n", edit->config ? "stored" : "deleted",
                   resource_pointer(app->arena, edit->type, edit->name) + 1);
        count += edit->changed;
    }
    printf("%zu changed\n", count);
    return 0;
}

const struct command apply_command = {
    .name = "apply",
    .usage = "apply DIR [--replace] [--data DIR] [--workspace ID]",
    .summary = "store a project, also while its server runs",
    .details = "Stores every resource of DIR/beseda.yaml, over any edit made through the API, and deletes those that\n"
               "the project named before and no longer does, from whichever folder. Other resources stay.\n"
               "With any fault, nothing is stored.\n"
               "A running server takes the change at once, and each change is a version that can be restored.\n\n"
               "Example:\n"
               "  beseda apply my-project --data /var/lib/beseda",
    .min_words = 1,
    .max_words = 1,
    .options = {{"replace", NULL, "take the place of every project that shares a resource with this one"},
                DATA_OPTION,
                WORKSPACE_OPTION},
    .run = apply,
};
