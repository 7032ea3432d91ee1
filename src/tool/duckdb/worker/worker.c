#include "tool/duckdb/worker/worker.h"

#include "process/parent.h"
#include "tool/duckdb/worker/query.h"
#include "tool/duckdb/worker/session.h"

#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

enum { NICENESS = 5 };

static void send_answer(struct arena *arena, json *answer, const struct error *error, bool is_last)
{
    if (error)
        json_set(arena, answer, "error", json_from_error(arena, error));
    if (is_last)
        json_set_boolean(arena, answer, "is_last", true);
    parent_send(answer);
    if (is_last)
        _exit(0);
}

/* Locking the configuration does not stop SELECT * FROM enable_logging(), which would show others' queries. */
static const char *unlocked_settings(struct arena *arena, struct duck_connection *connection)
{
    static const char *const names[] = {"enable_logging", "allow_parser_override_extension"};
    struct buffer values = {.arena = arena};
    struct duck_context *context;
    duck.connection_get_client_context(connection, &context);
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        struct duck_value *value = duck.client_context_get_config_option(context, names[i], NULL);
        if (value)
            buffer_join(&values, ",", duck_take_text(arena, duck.get_varchar(value)));
        duck.destroy_value(&value);
    }
    duck.destroy_client_context(&context);
    return buffer_text(&values);
}

/* After these the database is unusable, or the process holds all the memory that it may. */
static bool is_fatal(const struct error *error)
{
    static const char *const starts[] = {"FATAL", "INTERNAL", "IO Error", "Out of Memory", "Invalid Error"};
    for (size_t i = 0; error && i < COUNT_OF(starts); i++)
        if (text_starts_with(error->message, starts[i]))
            return true;
    return false;
}

static void answer_query(const json *job, struct session *session, const char *settings)
{
    struct arena *arena = arena_new();
    struct slice sql = json_slice(json_get(parent_receive(arena), "sql"));
    struct table table = table_begin(arena, json_get_integer(job, "max_rows"), json_get_integer(job, "max_bytes"));
    struct error *error = memchr(sql.data, '\0', sql.length)
                              ? error_new(arena, ERROR_TOOL_FAILED, "the query holds a NUL character")
                              : query_run(session->connection, slice_copy(arena, sql), &table);
    bool is_altered = !text_equal(unlocked_settings(arena, session->connection), settings);
    if (is_altered)
        error = error_new(arena, ERROR_TOOL_FAILED, "the data is read-only: a query may not change a setting");
    json *answer = json_new_object(arena);
    json_set(arena, answer, "result", error ? NULL : table_result(&table));
    send_answer(arena, answer, error, is_altered || is_fatal(error));
    arena_free(arena);
}

static struct error *serve(struct arena *arena, const json *job)
{
    struct session session;
    struct error *error = session_open(arena, job, &session);
    if (error)
        return error;
    const char *settings = unlocked_settings(arena, session.connection);
    send_answer(arena, json_new_object(arena), NULL, false);
    do {
        answer_query(job, &session, settings);
        /* Nothing that a query leaves in its connection reaches the next conversation. */
        duck.disconnect(&session.connection);
    } while (!duck.connect(session.database, &session.connection));
    _exit(0);
}

void worker_run(struct arena *arena, const json *job)
{
    parent_attach("beseda-duckdb", PARENT_DIES_TOGETHER);
    /* The server's loop goes before a long query. */
    setpriority(PRIO_PROCESS, 0, getpriority(PRIO_PROCESS, 0) + NICENESS);
    json *answer = json_new_object(arena);
    struct error *error = duck_load(arena);
    if (!error)
        error =
            text_equal(json_get_text(job, "job"), "prepare") ? session_prepare(arena, job, answer) : serve(arena, job);
    send_answer(arena, answer, error, true);
    _exit(0);
}
