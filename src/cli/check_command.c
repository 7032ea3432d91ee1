#include "cli/command.h"

static int check(struct app *app, const struct arguments *arguments)
{
    struct error *advice = NULL, *errors = app_compile_folder(app, arguments->words[0], true, &advice);
    command_print_errors(stdout, "error", errors);
    command_print_errors(stdout, "advice", advice);
    size_t count = 0;
    for (const struct error *error = errors; error; error = error->next)
        count++;
    if (count)
        printf("%zu %s\n", count, count == 1 ? "fault" : "faults");
    else
        puts("No faults");
    return count ? EXIT_FAULT : 0;
}

const struct command check_command = {
    .name = "check",
    .usage = "check DIR",
    .summary = "find every fault in a project",
    .details = "Prints each fault of DIR/beseda.yaml with its line and its fix, and exits with 1 if there is any.\n"
               "DIR may also be a JAICP project's folder.\n"
               "Advice does not count as a fault. Nothing is stored, and only an OpenAPI document is ever fetched.\n\n"
               "Example:\n"
               "  beseda check examples/shop",
    .min_words = 1,
    .max_words = 1,
    .run = check,
};
