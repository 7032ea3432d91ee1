/* Runs a program's turns. Any number of threads may do so at once, each on a runtime of its own. */
#pragma once
#include "scenario/language/program.h"

enum { ENGINE_MAX_CPU_MS = 2000, ENGINE_MAX_LOAD_CPU_MS = 20000 };

struct engine;

/* What a turn may ask of the world. It blocks the turn's thread. */
struct engine_host {
    /* service is "http", "tool" or "classify"; script/js/host.js has their shapes. */
    struct error *(*ask)(struct engine_host *host, struct arena *arena, const char *service, const json *request,
                         json **out);
};

/*
 * Reads a project and runs its init blocks. settings is {env, secrets, hasModel}. The engine lives in arena.
 * *out is set only on success.
 */
[[nodiscard]] struct error *engine_load(struct arena *arena, const struct sources *sources, const json *settings,
                                        struct engine **out, struct error **advice);

const struct program *engine_program(const struct engine *engine);

/* {switchTargets: [{name, file, line}], usesClient} */
const json *engine_facts(const struct engine *engine);

/* script/js/turn.js has the shapes of both. A turn that fails has "error", and the project's error reply. */
json *engine_run(struct engine *engine, struct arena *arena, const json *input, struct engine_host *host);
