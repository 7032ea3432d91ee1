#include "tool/sql/examine.h"

enum { SAVE_BUDGET_MS = 8000 };

/* Adds the rejected queries to *faults, and returns whatever kept it from asking. */
static struct error *check_queries(struct sql_session *session, struct error **faults)
{
    struct arena *arena = session->arena;
    LIST_EACH (query, session->database->queries) {
        struct error *error = sql_session_open(session);
        if (!error)
            error = session->database->driver->check(session, query);
        if (error && error->code != ERROR_TOOL_FAILED)
            return error;
        if (error)
            error->code = ERROR_INVALID;
        error_append(faults,
                     error_under(arena, error_at(arena, error, "sql"), pointer_join(arena, "/functions", query->name)));
    }
    return NULL;
}

struct error *sql_examine_on_save(struct arena *arena, const struct sql_database *database, struct error **advice)
{
    struct sql_session session = {database, .interruption = -1};
    struct error *faults = NULL;
    sql_session_begin_work(&session, arena_new(), SAVE_BUDGET_MS);
    struct error *obstacle = check_queries(&session, &faults);
    sql_session_close(&session);
    error_append(advice, error_prefix(arena, error_copy(arena, obstacle), "the queries were saved unchecked"));
    faults = error_copy(arena, faults);
    arena_free(session.arena);
    return faults;
}

struct error *sql_examine_connection(struct sql_session *session, const json **out)
{
    struct arena *arena = session->arena;
    struct sql_role_report role = {0};
    struct error *error, *faults = NULL;
    sql_session_close(session);
    if ((error = sql_session_open(session)) || (error = session->database->driver->report_role(session, &role)) ||
        (error = check_queries(session, &faults)) || faults)
        return error ? error : faults;

    json *report = json_new_object(arena);
    json_set_text(arena, report, "server", role.server);
    json_set_boolean(arena, report, "tls", role.uses_tls);
    json_set_boolean(arena, report, "can_write", role.can_write);
    json *advice = json_set_array(arena, report, "advice");
    if (role.can_write)
        json_push(arena, advice,
                  json_new_text(arena, "this role can write. Queries run read-only all the same, but a SELECT-only "
                                       "role is safer: grant it just the tables that they need"));
    if (session->database->tls == SQL_TLS_UNVERIFIED)
        json_push(arena, advice,
                  json_new_text(arena, "the server's certificate is not checked, so another machine could pose as it; "
                                       "give its authority as ca_file, and set tls: verify"));
    *out = report;
    return NULL;
}
