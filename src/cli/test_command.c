#include "cli/command.h"
#include "scenario/testing/xml_tests.h"

struct tally {
    size_t passed, failed;
};

static void report(void *data, const char *name, const struct error *failure)
{
    struct tally *tally = data;
    tally->passed += !failure;
    tally->failed += failure != NULL;
    if (failure)
        printf("%s:%u: failed: %s: %s\n", failure->file, failure->line, name, failure->message);
}

static void run_xml_tests(struct app *app, const struct arguments *arguments, struct tally *tally)
{
    xml_tests_run(&(struct xml_tests){.catalog = &app->snapshot->catalog,
                                      .runtime = &app->runtime,
                                      .allows_real_http = json_get(arguments->options, "real-http"),
                                      .report = report,
                                      .user = tally});
}

static int test(struct app *app, const struct arguments *arguments)
{
    /* Each format of tests finds its own files in the compiled project, and reports each case. */
    static void (*const formats[])(struct app *, const struct arguments *, struct tally *) = {run_xml_tests};
    struct error *errors = app_compile_folder(app, arguments->words[0], true, NULL);
    if (errors)
        return command_report(errors);
    struct tally tally = {0};
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        formats[i](app, arguments, &tally);
    if (!tally.passed && !tally.failed)
        fputs("There are no tests: a scenario's are the XML files in its test/ folder.\n", stderr);
    printf("%zu passed, %zu failed\n", tally.passed, tally.failed);
    return tally.failed ? EXIT_FAULT : 0;
}

const struct command test_command = {
    .name = "test",
    .usage = "test DIR [--real-http]",
    .summary = "run a project's dialog tests",
    .details =
        "Runs the XML tests of each scenario. DIR is a project, or a JAICP project's folder as it is. Prints each\n"
        "case that fails with its line, and exits with 1 if there is any. Nothing is stored.\n\n"
        "Example:\n"
        "  beseda test examples/pizzeria",
    .min_words = 1,
    .max_words = 1,
    .options = {{"real-http", NULL, "send the requests that tests with integration=\"true\" have no mock for"}},
    .run = test,
};
