#include "tool/kind.h"

#include "base/embed.h"
#include "net/gate.h"
#include "net/outbound.h"
#include "tool/sql/examine.h"
#include "tool/sql/pool.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

EMBED(sql_schema, "tool/sql/sql.yaml");

enum { MAX_ARRAY_ITEMS = 10000 };

/* A cancelled query may outlive the tool, so the database and its queries are copies in the pool's arena. */
struct sql_tool {
    struct sql_database *database;
    struct sql_pool *pool;
    struct function *probe;
};

static struct error *check_host(struct arena *arena, const char *host, bool *is_loopback)
{
    struct address address;
    if (address_parse(host, &address)) {
        const char *refusal = gate_refusal(&address, GATE_CONFIGURED, NULL);
        *is_loopback = address_is_loopback(&address);
        return refusal ? error_new(arena, ERROR_INVALID, "%s", refusal) : NULL;
    }
    *is_loopback = strcasecmp(host, "localhost") == 0;
    const char *at = host;
    while (isalnum((unsigned char)*at) || (*at && strchr("._-", *at)))
        at++;
    return *host && !*at ? NULL
                         : error_new(arena, ERROR_INVALID,
                                     "must be only a name or an IP address, such as db.example.com; the port, the "
                                     "user and the database have fields of their own");
}

static enum sql_tls tls_mode(const json *config, bool is_loopback)
{
    const char *tls = json_get_text(config, "tls");
    if (text_equal(tls, "off") || (!tls && is_loopback && !json_get(config, "ca_file")))
        return SQL_TLS_OFF;
    return text_equal(tls, "unverified") ? SQL_TLS_UNVERIFIED : SQL_TLS_VERIFY;
}

static struct error *compile_database(struct compilation *compilation, const struct tool *tool, struct arena *own,
                                      struct sql_database *database)
{
    struct arena *arena = compilation->arena;
    const json *config = tool->config;
    const struct sql_driver *driver =
        text_equal(json_get_text(config, "driver"), mysql_driver.name) ? &mysql_driver : &postgres_driver;
    const char *host = slice_copy(own, slice_trim(json_slice(json_get(config, "host")))), *ca_path;
    bool is_loopback;
    struct error *errors = error_at(arena, check_host(arena, host, &is_loopback), "host");
    error_append(&errors, outbound_compile_ca_file(compilation, config, &ca_path));
    *database = (struct sql_database){
        .driver = driver,
        .host = *host == '[' && !errors ? slice_copy(own, (struct slice){host + 1, strlen(host) - 2}) : host,
        .port = json_get(config, "port") ? json_get_integer(config, "port") : driver->default_port,
        .name = text_copy(own, json_get_text(config, "database")),
        .user = text_copy(own, json_get_text(config, "user")),
        .password = slice_copy(own, json_slice(json_get(config, "password"))),
        .tls = tls_mode(config, is_loopback),
        .ca_path = text_copy(own, ca_path),
        .timeout_ms = tool->timeout_ms,
        .max_rows = json_get_integer(config, "max_rows"),
        .max_bytes = tool->max_response_bytes};
    if (compilation->confinement) {
        struct networks *confinement = ARENA_NEW(own, struct networks);
        *confinement = networks_copy(own, compilation->confinement);
        database->confinement = confinement;
    }
    if (ca_path && database->tls != SQL_TLS_VERIFY)
        error_append(&errors, error_at(arena, error_new(arena, ERROR_INVALID, "needs tls: verify"), "ca_file"));
    const char *server = text_format(arena, "%s://%s:%u", driver->name, host, database->port);
    compilation_add_destination(compilation, server);
    /* Whoever is on the way can then read the password, so it counts as going somewhere new. */
    if (database->tls != SQL_TLS_VERIFY)
        compilation_add_destination(compilation, text_format(arena, "%s without verified TLS", server));
    return errors;
}

/* Names to schemas. */
static json *declared_names(struct arena *arena, const json *config)
{
    json *declared = json_new_object(arena);
    const json *properties = json_get(json_get(config, "parameters"), "properties");
    json_merge(arena, declared, json_is_object(properties) ? properties : NULL);
    JSON_EACH (binding, json_get(config, "bind"))
        if (!json_get(declared, binding.key))
            json_set_object(arena, declared, binding.key);
    return declared;
}

static struct error *check_unused(struct arena *arena, const struct sql_query *query, const json *config,
                                  const json *declared, struct error **advice)
{
    struct error *errors = NULL;
    JSON_EACH (name, declared) {
        if (sql_query_find(query, name.key))
            continue;
        bool is_bound = json_get(json_get(config, "bind"), name.key);
        error_append(is_bound ? &errors : advice,
                     error_at(arena,
                              error_new(arena, ERROR_INVALID, "never uses @%s, so %s", name.key,
                                        is_bound ? "every caller would get the same rows; add it to WHERE"
                                                 : "that argument changes nothing"),
                              "sql"));
    }
    return errors;
}

static struct error *compile_query(struct arena *arena, struct arena *own, enum sql_dialect dialect, const json *config,
                                   struct sql_query *query, struct error **advice)
{
    const json *declared = declared_names(arena, config);
    struct error *errors = sql_query_compile(own, dialect, json_get_text(config, "sql"), declared, query);
    LIST_EACH (parameter, query->parameters) {
        const char *source = json_get_text(json_get(config, "bind"), parameter->name);
        parameter->is_bound = source != NULL;
        parameter->is_phone_number =
            text_equal(source, "phone_number") || text_equal(source, "unverified_phone_number");
    }
    return errors ? error_at(arena, error_copy(arena, errors), "sql")
                  : check_unused(arena, query, config, declared, advice);
}

static struct error *compile_functions(struct compilation *compilation, struct tool *tool, struct arena *own,
                                       struct sql_database *database)
{
    struct arena *arena = compilation->arena;
    const json *functions = json_get(tool->config, "functions");
    struct error *errors = NULL;
    database->queries.count = json_count(functions);
    database->queries.items = ARENA_ARRAY(own, struct sql_query, database->queries.count);
    JSON_EACH (entry, functions) {
        struct sql_query *query = &database->queries.items[entry.index];
        *query = (struct sql_query){.name = text_copy(own, entry.key), .index = entry.index};
        struct function_definition definition = {.name = entry.key, .config = entry.value, .implementation = query};
        struct function *function;
        struct error *advice = NULL, *error = function_compile(arena, tool, &definition, &advice, &function);
        error_append(&error, compile_query(arena, own, database->driver->dialect, entry.value, query, &advice));
        const char *pointer = pointer_join(arena, "/functions", entry.key);
        error_append(&errors, error_under(arena, error, pointer));
        error_append(&compilation->advice, error_under(arena, advice, pointer));
        LIST_PUSH(arena, tool->functions.list, function);
    }
    return errors;
}

static struct error *check_on_save(struct compilation *compilation, const void *compiled)
{
    const struct sql_tool *state = ((const struct tool *)compiled)->state;
    return sql_examine_on_save(compilation->arena, state->database, &compilation->advice);
}

static void free_pool(void *pool)
{
    sql_pool_free(pool);
}

static struct error *sql_compile(struct compilation *compilation, struct tool *tool)
{
    struct arena *arena = compilation->arena, *own = arena_new();
    struct sql_tool *state = tool->state = ARENA_NEW(arena, struct sql_tool);
    state->database = ARENA_NEW(own, struct sql_database);
    state->pool = sql_pool_new_take(own, state->database, json_get_integer(tool->config, "max_connections"));
    arena_on_free(arena, free_pool, state->pool);
    compilation->check_on_save = check_on_save;

    struct error *errors = compile_database(compilation, tool, own, state->database);
    error_append(&errors, compile_functions(compilation, tool, own, state->database));
    error_append(&errors,
                 function_compile(arena, tool, &(struct function_definition){.name = "probe"}, NULL, &state->probe));
    state->probe->needs_customer = false;
    return errors;
}

static const struct function *sql_probe(const struct tool *tool)
{
    return ((const struct sql_tool *)tool->state)->probe;
}

static struct error *sql_prepare(struct tool_call *call)
{
    JSON_EACH (argument, call->arguments)
        if (json_is_array(argument.value) && json_count(argument.value) > MAX_ARRAY_ITEMS)
            return error_new(call->arena, ERROR_INVALID_ARGUMENTS, "%s has over %d items", argument.key,
                             MAX_ARRAY_ITEMS);
    return NULL;
}

/* Copies of the arguments, with the declared default for each that is missing. */
static const json *values_of(struct arena *arena, const struct tool_call *call)
{
    json *values = json_clone(arena, call->arguments);
    JSON_EACH (property, json_get(call->function->signature.parameters, "properties"))
        if (!json_get(values, property.key))
            json_set(arena, values, text_copy(arena, property.key),
                     json_clone(arena, json_get(property.value, "default")));
    return values;
}

static struct error *run_job(struct sql_job *job, struct sql_session *session)
{
    return job->query ? sql_session_query(session, job->query, job->values, &job->result)
                      : sql_examine_connection(session, &job->result);
}

static void finish_job(struct sql_job *job, struct error *error)
{
    struct tool_call *call = job->user;
    arena_adopt(call->arena, job->arena);
    tool_call_finish(call, job->result, error);
}

static struct sql_pool *pool_of(const struct tool_call *call)
{
    return ((const struct sql_tool *)call->function->tool->state)->pool;
}

static void sql_start(struct tool_call *call)
{
    struct arena *arena = arena_new();
    struct sql_job *job = call->state = ARENA_NEW(arena, struct sql_job);
    *job = (struct sql_job){.arena = arena,
                            .query = call->function->implementation,
                            .values = values_of(arena, call),
                            .run = run_job,
                            .done = finish_job,
                            .user = call,
                            .share.caller = call->caller};
    if (call->trace && job->query)
        json_set(call->arena, json_set_object(call->arena, call->trace, "request"), "parameters",
                 values_of(call->arena, call));
    if (!sql_pool_submit(pool_of(call), call->runtime->loop, job))
        finish_job(job, error_new(arena, ERROR_UNAVAILABLE, "too many queries are waiting for the database"));
}

static void sql_cancel(struct tool_call *call)
{
    sql_pool_cancel(pool_of(call), call->state);
}

const struct tool_kind sql_kind = {
    .name = "sql",
    .schema = sql_schema,
    .compile = sql_compile,
    .prepare = sql_prepare,
    .start = sql_start,
    .cancel = sql_cancel,
    .probe = sql_probe,
};
