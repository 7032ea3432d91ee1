#include "scenario/script/machine.h"

#include <stdlib.h>

static void free_engine(void *data)
{
    struct engine *engine = data;
    for (size_t i = 0; i < engine->idle_count; i++)
        machine_free(engine->idle[i]);
    free((void *)engine->idle);
    pthread_mutex_destroy(&engine->lock);
}

static void put_back(struct engine *engine, struct machine *machine)
{
    pthread_mutex_lock(&engine->lock);
    engine->idle =
        (struct machine **)memory_resize((void *)engine->idle, (engine->idle_count + 1) * sizeof *engine->idle);
    engine->idle[engine->idle_count++] = machine;
    pthread_mutex_unlock(&engine->lock);
}

static struct error *errors_of(struct arena *arena, const json *faults)
{
    struct error *errors = NULL;
    JSON_EACH (fault, faults)
        error_append(&errors, place_errors(error_new(arena, ERROR_INVALID, "%s", json_get_text(fault.value, "message")),
                                           (struct place){json_get_text(fault.value, "file"),
                                                          json_get_integer(fault.value, "line")}));
    return errors;
}

struct error *engine_load(struct arena *arena, const struct sources *sources, const json *settings, struct engine **out,
                          struct error **advice)
{
    struct engine *engine = ARENA_NEW(arena, struct engine);
    *engine = (struct engine){
        .arena = arena, .sources = sources, .modules = map_new(arena), .lock = PTHREAD_MUTEX_INITIALIZER};
    arena_on_free(arena, free_engine, engine);
    struct error *errors = program_load(arena, sources, &engine->program, advice);
    if (!engine->program->config)
        return errors;
    json_merge(arena, engine->program->manifest, settings);
    struct machine *machine = machine_new(engine);
    json *report = NULL;
    error_append(&errors, machine_load(machine, arena, &report));
    put_back(engine, machine);
    error_append(&errors, errors_of(arena, json_get(report, "errors")));
    error_append(advice, errors_of(arena, json_get(report, "advice")));
    engine->facts = json_get(report, "facts");
    engine->sources = NULL;
    if (!errors)
        *out = engine;
    return errors;
}

const struct program *engine_program(const struct engine *engine)
{
    return engine->program;
}

const json *engine_facts(const struct engine *engine)
{
    return engine->facts;
}

static struct error *take(struct engine *engine, struct arena *arena, struct machine **out)
{
    pthread_mutex_lock(&engine->lock);
    *out = engine->idle_count ? engine->idle[--engine->idle_count] : NULL;
    pthread_mutex_unlock(&engine->lock);
    if (*out)
        return NULL;
    json *report = NULL;
    struct error *error = machine_load(*out = machine_new(engine), arena, &report);
    if (error || (error = errors_of(arena, json_get(report, "errors")))) {
        machine_free(*out);
        *out = NULL;
    }
    return error;
}

/* What is left when not even the project's error handlers can run. */
static json *bare_failure(const struct engine *engine, struct arena *arena, const json *input,
                          const struct error *error)
{
    json *output = json_new_object(arena), *reply = json_new_object(arena);
    json_set_text(arena, reply, "type", "text");
    json_set(arena, reply, "text", json_get(engine->facts, "errorReply"));
    json_push(arena, json_set_array(arena, output, "replies"), reply);
    json_set(arena, output, "memory", json_get(input, "memory"));
    json_set(arena, output, "client", json_get(input, "client"));
    json_set_text(arena, output, "error", error->message);
    return output;
}

json *engine_run(struct engine *engine, struct arena *arena, const json *input, struct engine_host *host)
{
    struct machine *machine;
    json *output = NULL;
    struct error *error = take(engine, arena, &machine);
    if (error)
        return bare_failure(engine, arena, input, error);
    if ((error = machine_run(machine, arena, input, host, &output))) {
        /* The turn is lost, but the error handlers still run, from the data that it began with. */
        json *failed = json_copy(arena, input);
        json_set_text(arena, failed, "failure", error->message);
        if (machine_run(machine, arena, failed, host, &output))
            output = bare_failure(engine, arena, input, error);
    }
    put_back(engine, machine);
    return output;
}
