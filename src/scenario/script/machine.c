#include "scenario/script/machine.h"

#include "scenario/script/heap.h"
#include "scenario/script/watchdog.h"

#include <sodium.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { MAX_STACK_BYTES = 1024 * 1024, MAX_JSON_BYTES = 16 * 1024 * 1024, MAX_DATA_DEPTH = 100 };

/* QuickJS has this long to stop a script itself, which tells the line, before the watchdog does. */
enum { GRACE_MS = 500 };

#define TOO_LONG "a script ran too long; is there an endless loop?"

struct machine {
    struct engine *engine;
    struct heap *heap;
    JSRuntime *runtime;
    JSContext *context;
    JSValue bridge; /* has our functions for the scripts' side, which adds load and run */

    struct engine_host *host;
    int64_t cpu_limit_ms, cpu_start_ms;
    bool is_out_of_time;
};

static int64_t thread_cpu_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

static int must_stop([[maybe_unused]] JSRuntime *runtime, void *data)
{
    struct machine *machine = data;
    machine->is_out_of_time = thread_cpu_ms() - machine->cpu_start_ms > machine->cpu_limit_ms;
    return machine->is_out_of_time;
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
    watchdog_pause();
    struct slice copy = text ? (struct slice){slice_copy(arena, (struct slice){text, length}), length} : slice_of("");
    watchdog_resume();
    /* A turn may call us without end, so this much is released. */
    JS_FreeCString(context, text);
    return copy;
}

static struct error *parse_text(struct arena *arena, JSContext *context, JSValue value, json **out)
{
    struct slice text = copy_text(arena, context, value);
    watchdog_pause();
    struct error *error = text.length > MAX_JSON_BYTES
                              ? error_new(arena, ERROR_TOO_LARGE, "a script passed more than 16 MiB of data")
                              : json_parse(arena, text, JSON_LENIENT, out);
    watchdog_resume();
    return error;
}

static JSValue throw_error(JSContext *context, const struct error *error)
{
    JSValue thrown = JS_NewError(context);
    if (!JS_IsException(thrown))
        JS_DefinePropertyValueStr(context, thrown, "message", JS_NewString(context, error->message), JS_PROP_C_W_E);
    return JS_IsException(thrown) ? thrown : JS_Throw(context, thrown);
}

static struct error *serve(struct machine *machine, struct arena *arena, bool asks_host, JSValue *arguments, json **out)
{
    const char *name = copy_text(arena, machine->context, arguments[0]).data;
    json *request = NULL;
    struct error *error = parse_text(arena, machine->context, arguments[1], &request);
    if (error)
        return error;
    if (must_stop(machine->runtime, machine))
        return error_new(arena, ERROR_TIMEOUT, "the turn has been stopped");
    if (!asks_host)
        return native_call(arena, machine->engine->program, name, request, out);
    return machine->host ? machine->host->ask(machine->host, arena, name, request, out)
                         : error_new(arena, ERROR_INVALID, "requests cannot be sent while the project loads");
}

/* call(name, json) and ask(service, json) */
static JSValue call(JSContext *context, [[maybe_unused]] JSValue self, [[maybe_unused]] int count, JSValue *arguments,
                    int asks_host)
{
    /* Anything else would be turned into text by the script's own code, out of the watchdog's reach. */
    if (!JS_IsString(arguments[0]) || !JS_IsString(arguments[1]))
        return JS_ThrowTypeError(context, "expected a name and JSON");
    watchdog_pause();
    struct arena *arena = arena_new();
    json *result = NULL;
    const struct error *error = serve(JS_GetContextOpaque(context), arena, asks_host, arguments, &result);
    JSValue value = error ? throw_error(context, error) : to_script(context, result);
    arena_free(arena);
    watchdog_resume();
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
    struct machine *machine = JS_GetContextOpaque(context);
    JSContext *of_job;
    int status;
    while ((status = JS_ExecutePendingJob(machine->runtime, &of_job)) > 0)
        if (must_stop(machine->runtime, machine))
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
    watchdog_pause();
    const char *source = module_source(engine, name);
    watchdog_resume();
    JSValue module =
        source ? JS_Eval(context, source, strlen(source), name, JS_EVAL_TYPE_MODULE | JS_EVAL_FLAG_COMPILE_ONLY)
               : JS_ThrowReferenceError(context, "cannot import \"%s\": %s", name,
                                        text_starts_with(name, "src/")
                                            ? "there is no such file"
                                            : "npm packages and Node's modules are not supported");
    return JS_IsException(module) ? NULL : JS_VALUE_GET_PTR(module);
}

struct machine *machine_new(struct engine *engine)
{
    static const JSCFunctionListEntry functions[] = {
        JS_CFUNC_MAGIC_DEF("call", 2, call, false), JS_CFUNC_MAGIC_DEF("ask", 2, call, true),
        JS_CFUNC_DEF("evaluate", 2, evaluate),      JS_CFUNC_DEF("runJobs", 0, run_jobs),
        JS_CFUNC_DEF("random", 0, random_fraction),
    };
    struct machine *machine = memory_zeroed(sizeof *machine);
    *machine = (struct machine){engine, heap_new()};
    machine->runtime = heap_new_runtime(machine->heap);
    JS_SetMaxStackSize(machine->runtime, MAX_STACK_BYTES);
    JS_SetStripInfo(machine->runtime, JS_STRIP_SOURCE);
    JS_SetInterruptHandler(machine->runtime, must_stop, machine);
    JS_SetModuleLoaderFunc(machine->runtime, NULL, load_module, engine);
    JSContext *context = machine->context = JS_NewContext(machine->runtime);
    JS_SetContextOpaque(context, machine);
    machine->bridge = JS_NewObject(context);
    JS_SetPropertyFunctionList(context, machine->bridge, functions, COUNT_OF(functions));
    JS_SetPropertyStr(context, JS_GetGlobalObject(context), "bridge", JS_DupValue(context, machine->bridge));
    return machine;
}

void machine_free(struct machine *machine)
{
    heap_free(machine->heap);
    free(machine);
}

static void start(struct machine *machine, int64_t cpu_limit_ms, struct engine_host *host)
{
    JS_UpdateStackTop(machine->runtime);
    machine->host = host;
    machine->cpu_limit_ms = cpu_limit_ms;
    machine->cpu_start_ms = thread_cpu_ms();
    machine->is_out_of_time = false;
}

static struct error *explain_failure(struct machine *machine, struct arena *arena, JSValue thrown)
{
    bool was_out_of_time = machine->is_out_of_time;
    start(machine, ENGINE_MAX_CPU_MS / 10, machine->host);
    const char *stack =
        JS_IsError(machine->context, thrown)
            ? copy_text(arena, machine->context, JS_GetPropertyStr(machine->context, thrown, "stack")).data
            : "";
    const char *where = strstr(stack, "src/");
    const char *cause = was_out_of_time     ? TOO_LONG
                        : JS_IsNull(thrown) ? "a script ran out of memory"
                                            : copy_text(arena, machine->context, thrown).data;
    watchdog_pause();
    struct error *error = error_new(arena, ERROR_INVALID, "%s", text_excerpt(arena, slice_of(cause), 500));
    if (where) {
        error->file = slice_copy(arena, (struct slice){where, strcspn(where, ":)\n")});
        error->line = strtoul(where + strlen(error->file) + (where[strlen(error->file)] == ':'), NULL, 10);
    }
    watchdog_resume();
    return error;
}

static struct error *invoke(struct machine *machine, struct arena *arena, const char *name, const json *input,
                            json **out)
{
    JSContext *context = machine->context;
    JSValue argument = to_script(context, input);
    JSValue result = JS_IsException(argument) ? argument
                                              : JS_Call(context, JS_GetPropertyStr(context, machine->bridge, name),
                                                        JS_UNDEFINED, 1, &argument);
    JS_FreeValue(context, argument);
    if (JS_IsException(result) || machine->is_out_of_time)
        return explain_failure(machine, arena, JS_GetException(context));
    return parse_text(arena, context, result, out);
}

struct invocation {
    struct machine *machine;
    struct arena *arena;
    const char *name;
    const json *input;
    json **out;
    struct error *error;
};

static void run_invocation(void *data)
{
    struct invocation *it = data;
    it->error = invoke(it->machine, it->arena, it->name, it->input, it->out);
}

/* After a failure the runtime must be restored or freed. */
static struct error *invoke_watched(struct invocation *it)
{
    return watchdog_run(it->machine->cpu_limit_ms + GRACE_MS, run_invocation, it)
               ? it->error
               : error_new(it->arena, ERROR_INVALID, TOO_LONG);
}

struct error *machine_load(struct machine *machine, struct arena *arena, json **report)
{
    static const char main_module[] = "import 'beseda/main.js'";
    start(machine, ENGINE_MAX_LOAD_CPU_MS, NULL);
    JSValue loaded = JS_Eval(machine->context, main_module, strlen(main_module), "beseda", JS_EVAL_TYPE_MODULE);
    if (JS_IsException(loaded))
        return explain_failure(machine, arena, JS_GetException(machine->context));
    if (JS_PromiseState(machine->context, loaded) == JS_PROMISE_REJECTED)
        return explain_failure(machine, arena, JS_PromiseResult(machine->context, loaded));
    struct error *error =
        invoke_watched(&(struct invocation){machine, arena, "load", machine->engine->program->manifest, report});
    if (!error)
        heap_save(machine->heap, machine->runtime);
    return error;
}

static bool nests_deeper(const json *value, unsigned levels)
{
    JSON_EACH (member, value)
        if (!levels || nests_deeper(member.value, levels - 1))
            return true;
    return false;
}

struct error *machine_run(struct machine *machine, struct arena *arena, const json *input, struct engine_host *host,
                          json **out)
{
    start(machine, ENGINE_MAX_CPU_MS, host);
    struct error *error = invoke_watched(&(struct invocation){machine, arena, "run", input, out});
    heap_restore(machine->heap);
    /* It is stored inside other objects, and must still be readable there. */
    if (!error && nests_deeper(*out, MAX_DATA_DEPTH))
        error = error_new(arena, ERROR_TOO_LARGE, "a script's data nests more than %d deep", MAX_DATA_DEPTH);
    return error && error->file ? error_prefix(arena, error, "%s:%u", error->file, error->line) : error;
}
