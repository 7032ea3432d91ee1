#include "base/embed.h"
#include "base/file.h"
#include "cli/command.h"
#include "model/model.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

EMBED(starter_project, "cli/starter/beseda.yaml");
EMBED(starter_catalog, "../examples/shop/catalog.csv");

static const struct {
    const char *name, *text;
} files[] = {{"beseda.yaml", starter_project}, {"catalog.csv", starter_catalog}};

/* With the usual permissions, unlike the store's files: a service's user must be able to read a project. */
static struct error *write_new(struct arena *arena, const char *path, const char *text)
{
    int descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (descriptor < 0)
        return file_error(arena, "write", path);
    struct error *error = file_write_all(arena, descriptor, path, slice_of(text));
    close(descriptor);
    return error;
}

static const char *with_model_named(struct arena *arena, const char *text)
{
    static const char blank[] = "SUGGESTED_MODEL";
    const char *place = strstr(text, blank);
    return place ? text_format(arena, "%.*s%s%s", (int)(place - text), text, model_suggested(arena),
                               place + strlen(blank))
                 : text;
}

static struct error *write_project(struct arena *arena, const char *folder)
{
    if (mkdir(folder, 0777) && errno != EEXIST)
        return file_error(arena, "make the folder", folder);
    for (size_t i = 0; i < COUNT_OF(files); i++)
        if (!access(text_format(arena, "%s/%s", folder, files[i].name), F_OK))
            return error_new(arena, ERROR_CONFLICT, "%s/%s exists; name another folder, as in \"beseda init shop\"",
                             folder, files[i].name);
    struct error *error = NULL;
    for (size_t i = 0; !error && i < COUNT_OF(files); i++)
        error = write_new(arena, text_format(arena, "%s/%s", folder, files[i].name),
                          with_model_named(arena, files[i].text));
    /* "serve" puts the store, and with it the master key, beside the project. One of the user's own is left alone. */
    const char *ignored = text_format(arena, "%s/.gitignore", folder);
    return error || !access(ignored, F_OK) ? error : write_new(arena, ignored, "/data/\n");
}

static int init(struct app *app, const struct arguments *arguments)
{
    const char *folder = arguments->count ? arguments->words[0] : ".";
    struct error *error = write_project(app->arena, folder);
    if (error)
        return command_report(error);
    printf("Wrote %s/beseda.yaml, with the agent \"shop\", and its catalog.csv. Next:\n\n", folder);
    if (!text_equal(folder, "."))
        printf("  cd '%s'\n", folder);
    if (!getenv("OPENAI_API_KEY") && !getenv("OPENAI_BASE_URL"))
        puts("  export OPENAI_API_KEY=your-key   # for another provider, also OPENAI_BASE_URL and OPENAI_MODEL");
    puts("  beseda chat . shop               # talk to it here\n"
         "  beseda serve                     # or serve it, with the console at http://127.0.0.1:8080");
    return 0;
}

const struct command init_command = {
    .name = "init",
    .usage = "init [DIR]",
    .summary = "write a first project",
    .details = "Writes a small project to start from, by default in the current folder. It writes over nothing.\n\n"
               "Example:\n"
               "  beseda init shop && cd shop && beseda serve",
    .max_words = 1,
    .run = init,
};
