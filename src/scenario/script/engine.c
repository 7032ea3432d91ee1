#include "scenario/script/engine.h"

#include "scenario/language/intent_scores.h"
#include "scenario/script/heap.h"
#include "scenario/script/natives.h"
#include "scenario/script/protocol.h"

#include <sodium.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <time.h>

enum { MAX_STACK_BYTES = 1024 * 1024, MAX_DATA_DEPTH = 100 };

/* What C takes for each byte that a script hands over: to read it as JSON, and to make tokens or a tree of it. */
enum { BYTES_TO_READ = 4, BYTES_TO_ANALYSE = 32 };

struct engine {
    struct arena *arena;
    struct program *program;
    const json *facts;
    const struct sources *sources; /* only while it loads */
    struct map *modules;

    struct heap *heap;
    JSRuntime *runtime;
    JSContext *context;
    JSValue bridge; /* has our functions for the scripts' side, which adds load and run */

    struct engine_host *host;
    int64_t cpu_limit_ms, cpu_start_ms;
    bool is_out_of_time;
    size_t grown_bytes, outside_bytes; /* the most that this turn has held in the heap, and beside it */
};

static int64_t thread_cpu_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

static int must_stop([[maybe_unused]] JSRuntime *runtime, void *data)
{
    struct engine *engine = data;
    engine->is_out_of_time = thread_cpu_ms() - engine->cpu_start_ms > engine->cpu_limit_ms;
    return engine->is_out_of_time;
}

static void tell_memory(const struct engine *engine)
{
    if (engine->host && engine->host->need_memory)
        engine->host->need_memory(engine->host, engine->grown_bytes + engine->outside_bytes);
}

static void on_growth(void *data, size_t bytes)
{
    struct engine *engine = data;
    engine->grown_bytes = bytes;
    tell_memory(engine);
}

static JSValue to_script(JSContext *context, const json *value)
{
    switch (json_type(value)) {
    case JSON_BOOLEAN:
        return JS_NewBool(context, json_is_true(value));
    case JSON_NUMBER:
        return JS_NewFloat64(context, json_number(value));
    case JSON_STRING:
        return JS_NewStringLen(context, json_slice(value).data, json_slice(value).length);
    case JSON_ARRAY:
    case JSON_OBJECT:
        break;
    default:
        return JS_NULL;
    }
    JSValue container = json_is_array(value) ? JS_NewArray(context) : JS_NewObject(context);
    JSON_EACH (member, JS_IsException(container) ? NULL : value) {
        JSValue item = to_script(context, member.value);
        if (JS_IsException(item) ||
            (json_is_array(value) ? JS_DefinePropertyValueUint32(context, container, member.index, item, JS_PROP_C_W_E)
                                  : JS_DefinePropertyValueStr(context, container, member.key, item, JS_PROP_C_W_E)) < 0)
            return JS_EXCEPTION;
    }
    return container;
}

static struct slice copy_text(struct arena *arena, JSContext *context, JSValue value)
{
    size_t length = 0;
    const char *text = JS_ToCStringLen(context, &length, value);
    struct slice copy = text ? (struct slice){slice_copy(arena, (struct slice){text, length}), length} : slice_of("");
    /* A turn may call us without end, so this much is released. */
    JS_FreeCString(context, text);
    return copy;
}

static struct error *parse_text(struct engine *engine, struct arena *arena, JSValue value, size_t bytes_per_byte,
                                json **out)
{
    size_t length = 0;
    const char *text = JS_ToCStringLen(engine->context, &length, value);
    struct error *error;
    if (length > ENGINE_MAX_JSON_BYTES) {
        error = error_new(arena, ERROR_TOO_LARGE, "a script passed more than 16 MiB of data");
    } else {
        engine->outside_bytes = MAX(engine->outside_bytes, length * bytes_per_byte);
        tell_memory(engine);
        error = json_parse(arena, text ? (struct slice){text, length} : slice_of(""), JSON_LENIENT, out);
    }
    JS_FreeCString(engine->context, text);
    return error;
}

static JSValue throw_error(JSContext *context, const struct error *error)
{
    JSValue thrown = JS_NewError(context);
    if (!JS_IsException(thrown))
        JS_DefinePropertyValueStr(context, thrown, "message", JS_NewString(context, error->message), JS_PROP_C_W_E);
    return JS_IsException(thrown) ? thrown : JS_Throw(context, thrown);
}

static struct error *serve(struct engine *engine, struct arena *arena, bool asks_host, JSValue *arguments, json **out)
{
    const char *name = copy_text(arena, engine->context, arguments[0]).data;
    json *request = NULL;
    struct error *error =
        parse_text(engine, arena, arguments[1], asks_host ? BYTES_TO_READ : BYTES_TO_ANALYSE, &request);
    if (error)
        return error;
    if (must_stop(engine->runtime, engine))
        return error_new(arena, ERROR_TIMEOUT, "the turn has been stopped");
    return asks_host ? engine->host->ask(engine->host, arena, name, request, out)
                     : native_call(arena, engine->program, name, request, out);
}

/* call(name, json) and ask(service, json) */
static JSValue call(JSContext *context, [[maybe_unused]] JSValue self, [[maybe_unused]] int count, JSValue *arguments,
                    int asks_host)
{
    if (!JS_IsString(arguments[0]) || !JS_IsString(arguments[1]))
        return JS_ThrowTypeError(context, "expected a name and JSON");
    struct arena *arena = arena_new();
    json *result = NULL;
    const struct error *error = serve(JS_GetContextOpaque(context), arena, asks_host, arguments, &result);
    JSValue value = error ? throw_error(context, error) : to_script(context, result);
    arena_free(arena);
    return value;
}

/* evaluate(code, file). Without code, the file is one of our own. */
static JSValue evaluate(JSContext *context, [[maybe_unused]] JSValue self, [[maybe_unused]] int count,
                        JSValue *arguments)
{
    size_t length = 0;
    const char *file = JS_ToCString(context, arguments[1]);
    const char *written = JS_IsNull(arguments[0]) ? NULL : JS_ToCStringLen(context, &length, arguments[0]);
    struct slice code = written ? (struct slice){written, length} : slice_of(builtin_source(file));
    bool is_read = file && (written || JS_IsNull(arguments[0]));
    JSValue value = is_read ? JS_Eval(context, code.data, code.length, file, JS_EVAL_TYPE_GLOBAL) : JS_EXCEPTION;
    JS_FreeCString(context, written);
    JS_FreeCString(context, file);
    return value;
}

static JSValue run_jobs(JSContext *context, [[maybe_unused]] JSValue self, [[maybe_unused]] int count,
                        [[maybe_unused]] JSValue *arguments)
{
    struct engine *engine = JS_GetContextOpaque(context);
    JSContext *of_job;
    int status;
    while ((status = JS_ExecutePendingJob(engine->runtime, &of_job)) > 0)
        if (must_stop(engine->runtime, engine))
            return JS_ThrowInternalError(context, "the turn has been stopped");
    return status ? JS_EXCEPTION : JS_UNDEFINED;
}

/* QuickJS's own generator is part of the saved memory, and would give every turn the same numbers. */
static JSValue random_fraction(JSContext *context, [[maybe_unused]] JSValue self, [[maybe_unused]] int count,
                               [[maybe_unused]] JSValue *arguments)
{
    uint64_t bits;
    randombytes_buf(&bits, sizeof bits);
    return JS_NewFloat64(context, (double)(bits >> 11) / (1ULL << 53));
}

static const char *module_source(struct engine *engine, const char *name)
{
    const char *source = builtin_source(name) ? builtin_source(name) : map_get(engine->modules, name);
    struct slice text;
    if (source || !engine->sources || !text_starts_with(name, "src/") ||
        (sources_read_text(engine->sources, engine->arena, name, &text) &&
         sources_read_text(engine->sources, engine->arena, text_format(engine->arena, "%s.js", name), &text)))
        return source;
    map_put(engine->modules, text_copy(engine->arena, name), (void *)text.data);
    return text.data;
}

static JSModuleDef *load_module(JSContext *context, const char *name, void *engine)
{
    const char *source = module_source(engine, name);
    JSValue module =
        source ? JS_Eval(context, source, strlen(source), name, JS_EVAL_TYPE_MODULE | JS_EVAL_FLAG_COMPILE_ONLY)
               : JS_ThrowReferenceError(context, "cannot import \"%s\": %s", name,
                                        text_starts_with(name, "src/")
                                            ? "there is no such file"
                                            : "npm packages and Node's modules are not supported");
    return JS_IsException(module) ? NULL : JS_VALUE_GET_PTR(module);
}

static void free_heap(void *heap)
{
    heap_free(heap);
}

static void make_runtime(struct engine *engine)
{
    static const JSCFunctionListEntry functions[] = {
        JS_CFUNC_MAGIC_DEF("call", 2, call, false), JS_CFUNC_MAGIC_DEF("ask", 2, call, true),
        JS_CFUNC_DEF("evaluate", 2, evaluate),      JS_CFUNC_DEF("runJobs", 0, run_jobs),
        JS_CFUNC_DEF("random", 0, random_fraction),
    };
    engine->heap = heap_new(on_growth, engine);
    arena_on_free(engine->arena, free_heap, engine->heap);
    engine->runtime = heap_new_runtime(engine->heap);
    JS_SetMaxStackSize(engine->runtime, MAX_STACK_BYTES);
    JS_SetStripInfo(engine->runtime, JS_STRIP_SOURCE);
    JS_SetInterruptHandler(engine->runtime, must_stop, engine);
    JS_SetModuleLoaderFunc(engine->runtime, NULL, load_module, engine);
    JSContext *context = engine->context = JS_NewContext(engine->runtime);
    JS_SetContextOpaque(context, engine);
    engine->bridge = JS_NewObject(context);
    JS_SetPropertyFunctionList(context, engine->bridge, functions, COUNT_OF(functions));
    JS_SetPropertyStr(context, JS_GetGlobalObject(context), "bridge", JS_DupValue(context, engine->bridge));
}

static void start(struct engine *engine, int64_t cpu_limit_ms, struct engine_host *host)
{
    JS_UpdateStackTop(engine->runtime);
    engine->host = host;
    engine->cpu_limit_ms = cpu_limit_ms;
    engine->cpu_start_ms = thread_cpu_ms();
    engine->is_out_of_time = false;
}

static struct error *explain_failure(struct engine *engine, struct arena *arena, JSValue thrown)
{
    bool was_out_of_time = engine->is_out_of_time;
    start(engine, ENGINE_MAX_CPU_MS / 10, engine->host);
    const char *stack =
        JS_IsError(engine->context, thrown)
            ? copy_text(arena, engine->context, JS_GetPropertyStr(engine->context, thrown, "stack")).data
            : "";
    const char *where = strstr(stack, "src/");
    const char *cause = was_out_of_time     ? ENGINE_TOO_LONG
                        : JS_IsNull(thrown) ? "a script ran out of memory"
                                            : copy_text(arena, engine->context, thrown).data;
    struct error *error = error_new(arena, ERROR_INVALID, "%s", text_excerpt(arena, slice_of(cause), 500));
    if (where) {
        error->file = slice_copy(arena, (struct slice){where, strcspn(where, ":)\n")});
        error->line = strtoul(where + strlen(error->file) + (where[strlen(error->file)] == ':'), NULL, 10);
    }
    return error;
}

static struct error *invoke(struct engine *engine, struct arena *arena, const char *name, const json *input, json **out)
{
    JSContext *context = engine->context;
    JSValue argument = to_script(context, input);
    JSValue result = JS_IsException(argument) ? argument
                                              : JS_Call(context, JS_GetPropertyStr(context, engine->bridge, name),
                                                        JS_UNDEFINED, 1, &argument);
    JS_FreeValue(context, argument);
    if (JS_IsException(result) || engine->is_out_of_time)
        return explain_failure(engine, arena, JS_GetException(context));
    return parse_text(engine, arena, result, BYTES_TO_READ, out);
}

/* Runs the files and the init blocks, and keeps the result. *report is {errors, advice, facts}. */
static struct error *run_init(struct engine *engine, struct arena *arena, struct engine_host *host, json **report)
{
    static const char main_module[] = "import 'beseda/main.js'";
    start(engine, ENGINE_MAX_LOAD_CPU_MS, host);
    JSValue loaded = JS_Eval(engine->context, main_module, strlen(main_module), "beseda", JS_EVAL_TYPE_MODULE);
    if (JS_IsException(loaded))
        return explain_failure(engine, arena, JS_GetException(engine->context));
    if (JS_PromiseState(engine->context, loaded) == JS_PROMISE_REJECTED)
        return explain_failure(engine, arena, JS_PromiseResult(engine->context, loaded));
    struct error *error = invoke(engine, arena, "load", engine->program->manifest, report);
    if (!error)
        heap_save(engine->heap, engine->runtime);
    return error;
}

static void train_intents(struct program *program, struct engine_host *host)
{
    struct arena *scratch = arena_new();
    json *request = json_new_object(scratch), *vectors = NULL;
    const json *texts = json_set(scratch, request, "texts", intents_plan_training(scratch, program));
    if (json_count(texts) && !host->ask(host, scratch, "embed", request, &vectors))
        intents_train(program, texts, vectors);
    arena_free(scratch);
}

struct error *engine_load(struct arena *arena, const struct sources *sources, const json *settings,
                          struct engine_host *host, struct engine **out, struct error **advice)
{
    struct engine *engine = ARENA_NEW(arena, struct engine);
    *engine = (struct engine){.arena = arena, .sources = sources, .modules = map_new(arena)};
    struct error *errors = program_load(arena, sources, &engine->program, advice);
    if (!engine->program->config)
        return errors;
    json_merge(arena, engine->program->manifest, settings);
    if (!errors)
        train_intents(engine->program, host);
    make_runtime(engine);
    json *report = NULL;
    error_append(&errors, run_init(engine, arena, host, &report));
    error_append(&errors, protocol_read_errors(arena, json_get(report, "errors")));
    error_append(advice, protocol_read_errors(arena, json_get(report, "advice")));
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

static bool nests_deeper(const json *value, unsigned levels)
{
    JSON_EACH (member, value)
        if (!levels || nests_deeper(member.value, levels - 1))
            return true;
    return false;
}

size_t engine_image_bytes(const struct engine *engine)
{
    return heap_saved_bytes(engine->heap);
}

struct error *engine_run(struct engine *engine, struct arena *arena, const json *input, struct engine_host *host,
                         json **out)
{
    engine->grown_bytes = engine->outside_bytes = 0;
    start(engine, ENGINE_MAX_CPU_MS, host);
    struct error *error = invoke(engine, arena, "run", input, out);
    heap_restore(engine->heap);
    /* It is stored inside other objects, and must still be readable there. */
    if (!error && nests_deeper(*out, MAX_DATA_DEPTH))
        error = error_new(arena, ERROR_TOO_LARGE, "a script's data nests more than %d deep", MAX_DATA_DEPTH);
    return error && error->file ? error_prefix(arena, error, "%s:%u", error->file, error->line) : error;
}
