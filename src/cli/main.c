#include "base/clock.h"
#include "base/heap.h"
#include "cli/command.h"

#include <curl/curl.h>
#include <getopt.h>
#include <signal.h>
#include <sodium.h>
#include <sqlite3.h>
#include <stdlib.h>

static void print_overview(FILE *stream)
{
    fputs("Beseda runs chat agents that call your APIs. A project is a folder with a beseda.yaml.\n\n"
          "usage: beseda COMMAND ...\n\n",
          stream);
    for (size_t i = 0; commands[i]; i++)
        if (commands[i]->summary)
            fprintf(stream, "  %-11s %s\n", commands[i]->name, commands[i]->summary);
    fputs("\nTo begin:\n"
          "  beseda init my-project             write a first project\n"
          "  beseda check my-project            find its faults\n"
          "  beseda chat my-project AGENT       talk to it here\n"
          "  beseda serve --project my-project  serve it over HTTP\n\n"
          "\"beseda COMMAND --help\" explains each one.\n",
          stream);
}

static void print_help(struct arena *arena, const struct command *command)
{
    printf("usage: beseda %s\n\n%s\n", command->usage, command->details);
    for (const struct command_option *option = command->options; option->name; option++) {
        printf("%s  %-24s %s", option == command->options ? "\nOptions:\n" : "",
               text_format(arena, "--%s %s", option->name, option->value ? option->value : ""), option->help);
        puts(option->fallback ? text_format(arena, " (default: %s)", option->fallback) : "");
    }
}

static int run_command(struct app *app, const struct command *command, int count, char **words)
{
    enum { HELP = 'h', LISTED = 1000 };
    struct arena *arena = app->arena;
    struct arguments arguments = {.options = json_new_object(arena)};
    struct option table[COMMAND_MAX_OPTIONS + 2] = {{"help", no_argument, NULL, HELP}};
    for (int i = 0; command->options[i].name; i++) {
        const struct command_option *option = &command->options[i];
        table[i + 1] = (struct option){option->name, option->value ? required_argument : no_argument, NULL, LISTED + i};
        json_set_text(arena, arguments.options, option->name, option->fallback);
    }
    for (int found; (found = getopt_long(count, words, ":h", table, NULL)) != -1;) {
        if (found == HELP) {
            print_help(arena, command);
            return 0;
        }
        if (found < LISTED)
            return command_misuse(command, text_format(arena, "%s %s", words[optind - 1],
                                                       found == ':' ? "needs a value" : "is not an option"));
        json_set(arena, arguments.options, command->options[found - LISTED].name,
                 optarg ? json_new_text(arena, optarg) : json_new_boolean(arena, true));
    }
    arguments.words = words + optind;
    arguments.count = count - optind;
    if (arguments.count < command->min_words || arguments.count > command->max_words)
        return command_misuse(command, arguments.count < command->min_words ? "an argument is missing"
                                                                            : "there are too many arguments");
    const char *store_url =
        json_get(arguments.options, "store") ? json_get_text(arguments.options, "store") : getenv("BESEDA_STORE");
    app->store_url = slice_of(store_url).length ? store_url : NULL;
    return command->run(app, &arguments);
}

static int dispatch(struct app *app, int count, char **words)
{
    const char *name = count > 1 ? words[1] : NULL;
    bool wants_help = text_equal(name, "--help") || text_equal(name, "-h") || text_equal(name, "help");
    if (text_equal(name, "--version") || text_equal(name, "version"))
        return puts("beseda " BESEDA_VERSION) < 0;
    if (!name || wants_help) {
        print_overview(wants_help ? stdout : stderr);
        return wants_help ? 0 : EXIT_USAGE;
    }
    struct suggestion suggestion = {.typed = name};
    for (size_t i = 0; commands[i]; i++) {
        if (text_equal(commands[i]->name, name))
            return run_command(app, commands[i], count - 1, words + 1);
        suggestion_offer(&suggestion, commands[i]->name);
    }
    fprintf(stderr, "error: \"%s\" is not a command; see \"beseda %s%s--help\"\n", name,
            suggestion.best ? suggestion.best : "", suggestion.best ? " " : "");
    return EXIT_USAGE;
}

int main(int count, char **words)
{
    signal(SIGPIPE, SIG_IGN);
    clock_set_up();
    heap_set_up();
    sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0); /* or every allocation takes one global lock */
    if (sodium_init() < 0 || curl_global_init(CURL_GLOBAL_DEFAULT))
        return EXIT_FAULT;
    struct app app;
    app_begin(&app);
    int status = dispatch(&app, count, words);
    app_end(&app);
    curl_global_cleanup();
    return status;
}
