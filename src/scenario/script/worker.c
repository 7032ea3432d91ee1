#include "scenario/script/worker.h"

#include "process/parent.h"
#include "process/sandbox.h"
#include "scenario/pattern/morphology.h"
#include "scenario/script/engine.h"
#include "scenario/script/protocol.h"

#include <malloc.h>
#include <unistd.h>

/* The kernel's limits: while it loads, and then for what a turn holds outside its runtime. */
enum { MEGABYTE = 1024 * 1024, LOADING_MEMORY_MB = 2048, TURN_MEMORY_MB = 256 };

static size_t granted_bytes;

static struct error *ask([[maybe_unused]] struct engine_host *host, struct arena *arena, const char *service,
                         const json *request, json **out)
{
    json *question = json_new_object(arena);
    json_set_text(arena, question, "ask", service);
    json_set(arena, question, "request", request);
    parent_send(question);
    const json *reply = parent_receive(arena);
    *out = json_get(reply, "answer");
    return protocol_read_errors(arena, json_get(reply, "errors"));
}

static void need_memory([[maybe_unused]] struct engine_host *host, size_t bytes)
{
    if (bytes <= granted_bytes || granted_bytes == TURN_MAX_BYTES)
        return;
    while (granted_bytes < bytes && granted_bytes < TURN_MAX_BYTES)
        granted_bytes *= 2;
    struct arena *arena = arena_new();
    json *claim = json_new_object(arena);
    json_set_integer(arena, claim, "claim", (int64_t)granted_bytes);
    parent_send(claim);
    parent_receive(arena);
    arena_free(arena);
}

static struct error *read_source([[maybe_unused]] const struct sources *sources, struct arena *arena, const char *name,
                                 struct slice *out)
{
    json *text;
    struct error *error = ask(NULL, arena, "file", json_new_text(arena, name), &text);
    *out = json_slice(text);
    return error;
}

struct state_list {
    struct arena *arena;
    json *paths;
};

static void list_state(void *data, const char *path, [[maybe_unused]] void *state)
{
    const struct state_list *list = data;
    json_push(list->arena, list->paths, json_new_text(list->arena, path));
}

static void describe(struct arena *arena, const struct engine *engine, json *report)
{
    const struct program *program = engine_program(engine);
    json_set(arena, report, "facts", engine_facts(engine));
    json_set(arena, report, "tests", json_get(program->config, "tests"));
    json_set_integer(arena, report, "image_bytes", (int64_t)engine_image_bytes(engine));
    map_each(program->states, list_state,
             &(struct state_list){.arena = arena, .paths = json_set_array(arena, report, "states")});
}

/* The dictionaries are the last files that it opens, and it is sealed before it sees anything of the project. */
static struct engine *load(struct arena *arena)
{
    struct engine *engine = NULL;
    struct error *advice = NULL, *errors = morphology_load(arena);
    if (!errors && !(errors = sandbox_limit(arena, LOADING_MEMORY_MB, 0)) &&
        !(errors = sandbox_enter(arena, SANDBOX_COPY)))
        errors = engine_load(arena, &(struct sources){.read = read_source}, parent_receive(arena),
                             &(struct engine_host){.ask = ask}, &engine, &advice);
    struct mallinfo2 used = mallinfo2();
    if (!errors)
        errors =
            sandbox_limit(arena, (int64_t)(used.arena + used.hblkhd + TURN_MAX_BYTES) / MEGABYTE + TURN_MEMORY_MB, 0);
    json *report = json_new_object(arena);
    json_set(arena, report, "errors", protocol_write_errors(arena, errors));
    json_set(arena, report, "advice", protocol_write_errors(arena, advice));
    if (!errors)
        describe(arena, engine, report);
    parent_send(report);
    return errors ? NULL : engine;
}

static void run_turn(struct engine *engine)
{
    struct arena *arena = arena_new();
    json *output = NULL, *reply = json_new_object(arena);
    granted_bytes = TURN_FREE_BYTES;
    const struct error *error = engine_run(engine, arena, parent_receive(arena),
                                           &(struct engine_host){.ask = ask, .need_memory = need_memory}, &output);
    json_set(arena, reply, error ? "failure" : "output", error ? json_new_text(arena, error->message) : output);
    parent_send(reply);
    arena_free(arena);
    /* The server now counts what the turn claimed as free. */
    if (granted_bytes > TURN_FREE_BYTES)
        malloc_trim(0);
}

void scenario_worker_run(struct arena *arena)
{
    parent_attach("beseda-scenario", PARENT_DIES_TOGETHER);
    struct engine *engine = load(arena);
    if (!engine)
        _exit(0);
    parent_serve_copies();
    if (sandbox_enter(arena, SANDBOX_SEALED))
        _exit(1);
    for (;;)
        run_turn(engine);
}
