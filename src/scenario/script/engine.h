/* Runs a program's turns, one at a time. It is for a worker (worker.c), which is killed if a script cannot be stopped.
 */
#pragma once
#include "scenario/language/program.h"

enum { ENGINE_MAX_CPU_MS = 2000, ENGINE_MAX_LOAD_CPU_MS = 20000, ENGINE_MAX_JSON_BYTES = 16 * 1024 * 1024 };

#define ENGINE_TOO_LONG "a script ran too long; is there an endless loop?"

struct engine;

/* What scripts may ask of the world. Both block. */
struct engine_host {
    /* script/js/host.js has the services and their shapes. */
    struct error *(*ask)(struct engine_host *host, struct arena *arena, const char *service, const json *request,
                         json **out);
    /* Optional. The turn is about to hold this much in all. */
    void (*need_memory)(struct engine_host *host, size_t bytes);
};

/*
 * Reads a project and runs its init blocks. settings is {env, secrets, hasModel}. The engine lives in arena.
 * *out is set only on success.
 */
[[nodiscard]] struct error *engine_load(struct arena *arena, const struct sources *sources, const json *settings,
                                        struct engine_host *host, struct engine **out, struct error **advice);

const struct program *engine_program(const struct engine *engine);

/* {switchTargets: [{name, file, line}], usesClient, errorReply} */
const json *engine_facts(const struct engine *engine);

/* The size of the runtime after init. */
size_t engine_image_bytes(const struct engine *engine);

/*
 * script/js/types.d.ts has the shapes of both. Fails only where the script could not go on, as when it is out of time
 * or memory; the same input with "failure" then runs the project's error handlers.
 */
[[nodiscard]] struct error *engine_run(struct engine *engine, struct arena *arena, const json *input,
                                       struct engine_host *host, json **out);
