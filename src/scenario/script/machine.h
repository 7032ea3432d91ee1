/* One QuickJS runtime with a program loaded. One thread uses it at a time. Private to this folder. */
#pragma once
#include "scenario/script/engine.h"

#include <pthread.h>

struct engine {
    struct arena *arena;
    struct program *program;
    const json *facts;
    const struct sources *sources; /* only while it loads; the modules read then serve every later machine */
    struct map *modules;

    pthread_mutex_t lock;
    struct machine **idle;
    size_t idle_count;
};

struct machine *machine_new(struct engine *engine);
void machine_free(struct machine *machine);

/* Runs the project's files and init blocks, and keeps the result. *report is {errors, advice, facts}. */
[[nodiscard]] struct error *machine_load(struct machine *machine, struct arena *arena, json **report);

/* Runs a turn, and then forgets it. Fails only where the script could not go on: out of time or memory. */
[[nodiscard]] struct error *machine_run(struct machine *machine, struct arena *arena, const json *input,
                                        struct engine_host *host, json **out);

/* natives.c: what the scripts' side asks of C. */
[[nodiscard]] struct error *native_call(struct arena *arena, const struct program *program, const char *name,
                                        const json *arguments, json **out);

/* builtins.c: the source of one of our own modules, or of Underscore or Moment. NULL for another name. */
const char *builtin_source(const char *name);
