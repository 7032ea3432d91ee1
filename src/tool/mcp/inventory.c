#include "tool/mcp/inventory.h"

#include "base/clock.h"
#include "base/token.h"
#include "tool/mcp/handshake.h"
#include "tool/mcp/rpc.h"
#include "tool/mcp/wire.h"

#include <sys/param.h>

enum {
    MAX_PAGES = 1000,
    MAX_TOOLS = 5000,
    /* Servers that have not thought about it say 0, and a list for each turn would slow every answer. */
    DEFAULT_TTL_MS = 30 * SECOND_MS,
    MAX_TTL_MS = 10 * MINUTE_MS,
    /* How long turns wait for a reading, counted from its start: with no list, and with an older one to fall back on.
     */
    FIRST_PATIENCE_MS = 5 * SECOND_MS,
    LATER_PATIENCE_MS = 500,
};

struct waiter {
    struct tool_listing *listing;
    TAILQ_ENTRY(waiter) link;
};

/* One reading of all the pages, which every listing that comes meanwhile shares. */
struct reading {
    struct arena *arena;
    struct mcp_session *session;
    struct mcp_rpc rpc;
    json *tools;
    size_t pages, bytes;
    int64_t started_at_ms, ttl_ms;
    struct mcp_functions *compiled;
    bool is_overdue; /* only patient listings still wait */
    struct timer deadline, patience, next_part;
    TAILQ_HEAD(, waiter) waiters;
};

/* Has functions or a failure, or before the first reading neither. */
struct mcp_inventory {
    struct mcp_functions *functions;
    int64_t fresh_until_ms;
    struct arena *failure_arena;
    struct error *failure;
    bool has_failed_slowly;
    struct reading *reading;
};

static void answer(const struct mcp_inventory *inventory, struct tool_listing *listing, bool is_provisional)
{
    struct mcp_functions *functions = inventory->functions;
    listing->is_provisional = is_provisional;
    if (functions) {
        arena_on_free(listing->arena, mcp_functions_unref, mcp_functions_ref(functions));
        listing->functions = functions->functions;
    }
    listing->failures = error_copy(listing->arena, functions ? functions->failures : inventory->failure);
    tool_listing_finish(listing);
}

static void answer_waiters(struct reading *reading, bool is_final)
{
    for (struct waiter *waiter = TAILQ_FIRST(&reading->waiters), *next; waiter; waiter = next) {
        next = TAILQ_NEXT(waiter, link);
        if (is_final || !waiter->listing->is_patient) {
            TAILQ_REMOVE(&reading->waiters, waiter, link);
            answer(reading->session->inventory, waiter->listing, !is_final);
        }
    }
}

static void keep(struct mcp_inventory *inventory, struct mcp_functions *functions, const struct error *failure)
{
    mcp_functions_unref(inventory->functions);
    arena_free(inventory->failure_arena);
    inventory->functions = functions ? mcp_functions_ref(functions) : NULL;
    inventory->failure_arena = failure ? arena_new() : NULL;
    inventory->failure = error_copy(inventory->failure_arena, failure);
}

static void end_reading(struct reading *reading)
{
    reading->session->inventory->reading = NULL;
    mcp_rpc_cancel(&reading->rpc);
    timer_close(&reading->deadline);
    timer_close(&reading->patience);
    timer_close(&reading->next_part);
    mcp_functions_unref(reading->compiled);
    arena_free(reading->arena);
}

static void conclude(struct reading *reading, const struct error *failure)
{
    struct mcp_inventory *inventory = reading->session->inventory;
    int64_t now_ms = loop_now_ms(reading->session->runtime->loop);
    keep(inventory, failure ? NULL : reading->compiled, failure);
    inventory->fresh_until_ms = failure ? 0 : now_ms + reading->ttl_ms;
    inventory->has_failed_slowly =
        failure && (failure->code == ERROR_TIMEOUT || now_ms - reading->started_at_ms > LATER_PATIENCE_MS);
    answer_waiters(reading, true);
    end_reading(reading);
}

static void compile_part(void *data)
{
    struct reading *reading = data;
    struct mcp_client *client = reading->session->client;
    if (mcp_functions_compile_more(reading->compiled)) {
        timer_start(&reading->next_part, reading->session->runtime->loop, 1, compile_part, reading);
        return;
    }
    mcp_functions_unref(client->newest_functions);
    client->newest_functions = mcp_functions_ref(reading->compiled);
    conclude(reading, NULL);
}

/* A list that is byte for byte the one compiled last holds nothing of another user's, and is not compiled again. */
static void compile(struct reading *reading)
{
    const struct mcp_client *client = reading->session->client;
    const char *digest = token_sha256(reading->arena, json_print(reading->arena, reading->tools));
    struct mcp_functions *known[] = {reading->session->inventory->functions, client->newest_functions};
    timer_stop(&reading->deadline);
    for (size_t i = 0; i < COUNT_OF(known); i++) {
        if (known[i] && text_equal(known[i]->digest, digest)) {
            reading->compiled = mcp_functions_ref(known[i]);
            conclude(reading, NULL);
            return;
        }
    }
    reading->compiled = mcp_functions_new(client->tool, reading->tools, digest);
    compile_part(reading);
}

static struct error *add_page(struct reading *reading, const json *page)
{
    struct arena *arena = reading->arena;
    const json *tools = json_get(page, "tools");
    if (!json_is_array(tools))
        return error_new(arena, ERROR_BAD_REPLY, "the answer to tools/list has no array \"tools\"");
    JSON_EACH (tool, tools)
        json_push(arena, reading->tools, tool.value);
    int64_t ttl_ms = json_get_integer(page, "ttlMs");
    reading->ttl_ms = MIN(reading->ttl_ms, ttl_ms > 0 ? ttl_ms : DEFAULT_TTL_MS);
    reading->bytes += json_print(arena, page).length;
    if (++reading->pages > MAX_PAGES || json_count(reading->tools) > MAX_TOOLS || reading->bytes > MCP_MAX_REPLY_BYTES)
        return error_new(arena, ERROR_TOO_LARGE,
                         "the list of tools is over the limit of %d tools, %d pages or %d bytes", MAX_TOOLS, MAX_PAGES,
                         MCP_MAX_REPLY_BYTES);
    return NULL;
}

static void ask_for_page(struct reading *reading, const json *cursor);

static void on_page(void *data, const json *page, struct error *error)
{
    struct reading *reading = data;
    const json *cursor = json_get(page, "nextCursor");
    if (error || (error = add_page(reading, page)))
        conclude(reading, error);
    else if (json_is_nothing(cursor))
        compile(reading);
    else if (json_equal(cursor, json_get(reading->rpc.params, "cursor")))
        conclude(reading, error_new(reading->arena, ERROR_BAD_REPLY,
                                    "the list of tools never ends: a page names itself as the next"));
    else
        ask_for_page(reading, cursor);
}

static void ask_for_page(struct reading *reading, const json *cursor)
{
    json *params = json_new_object(reading->arena);
    json_set(reading->arena, params, "cursor", cursor);
    reading->rpc = (struct mcp_rpc){.arena = reading->arena,
                                    .session = reading->session,
                                    .method = "tools/list",
                                    .params = params,
                                    .on_done = on_page,
                                    .user = reading};
    mcp_rpc_start(&reading->rpc);
}

static void on_deadline(void *data)
{
    struct reading *reading = data;
    conclude(reading, mcp_handshake_explain_silence(reading->arena, reading->session,
                                                    reading->session->client->tool->timeout_ms));
}

static void lose_patience(void *data)
{
    struct reading *reading = data;
    struct mcp_inventory *inventory = reading->session->inventory;
    reading->is_overdue = true;
    if (!inventory->functions && !inventory->failure)
        keep(inventory, NULL, mcp_handshake_explain_silence(reading->arena, reading->session, FIRST_PATIENCE_MS));
    answer_waiters(reading, false);
}

/* A server that failed at once is likely to answer at once, either way. One that was silent is not waited for again. */
static void start_reading(struct mcp_session *session)
{
    struct mcp_inventory *inventory = session->inventory;
    struct loop *loop = session->runtime->loop;
    struct arena *arena = arena_new();
    struct reading *reading = inventory->reading = ARENA_NEW(arena, struct reading);
    *reading = (struct reading){.arena = arena,
                                .session = session,
                                .tools = json_new_array(arena),
                                .started_at_ms = loop_now_ms(loop),
                                .ttl_ms = MAX_TTL_MS,
                                .is_overdue = inventory->has_failed_slowly};
    TAILQ_INIT(&reading->waiters);
    mcp_session_hold(arena, session);
    session->has_changed_tools = false;
    timer_start(&reading->deadline, loop, session->client->tool->timeout_ms, on_deadline, reading);
    timer_start(&reading->patience, loop, inventory->functions ? LATER_PATIENCE_MS : FIRST_PATIENCE_MS, lose_patience,
                reading);
    ask_for_page(reading, NULL);
}

void mcp_inventory_list(struct tool_listing *listing)
{
    struct mcp_session *session =
        mcp_session_for(listing->arena, listing->tool->state, listing->runtime, listing->caller);
    if (!session->inventory)
        session->inventory = ARENA_NEW(session->arena, struct mcp_inventory);
    struct mcp_inventory *inventory = session->inventory;
    mcp_watch_changes(session);
    if (!inventory->reading &&
        (session->has_changed_tools || loop_now_ms(listing->runtime->loop) >= inventory->fresh_until_ms))
        start_reading(session);
    if (!inventory->reading || (inventory->reading->is_overdue && !listing->is_patient)) {
        answer(inventory, listing, inventory->reading != NULL);
        return;
    }
    struct waiter *waiter = ARENA_NEW(listing->arena, struct waiter);
    waiter->listing = listing;
    TAILQ_INSERT_TAIL(&inventory->reading->waiters, waiter, link);
}

void mcp_inventory_free(struct mcp_session *session)
{
    if (!session->inventory)
        return;
    if (session->inventory->reading)
        end_reading(session->inventory->reading);
    keep(session->inventory, NULL, NULL);
}
