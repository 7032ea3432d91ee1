/* One store job at a time records the finished attempts and claims the next ones. */
#include "hooks/outbox.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/metrics.h"
#include "conversation/context.h"
#include "conversation/view.h"
#include "hooks/delivery.h"

#include <sodium.h>
#include <sys/param.h>

/* The limit is each hook's own, so that a receiver that hangs delays no other. */
enum { ATTEMPTS_PER_HOOK = 8, KEPT_DAYS = 30, SHORTEST_PAUSE_MS = 10 };

struct flight {
    struct attempt attempt;
    struct delivery_row row;
    struct outbox *outbox;
    TAILQ_ENTRY(flight) link;
};
TAILQ_HEAD(flights, flight);

struct outbox {
    struct dialog_observer observer;
    const struct tool_runtime *runtime;
    const struct catalog_source *catalogs;
    struct flights flying, landed, recording;
    struct timer timer;
    struct subscription node_gone;
    bool wants_round, wants_settling, is_stopping, is_still;

    struct store_job round; /* its arena is set while it runs */
    bool round_claims;
    const char *flying_ids; /* set if the round settles */
    struct delivery_claim claim;
};

static void run_round(struct transaction *transaction, void *data)
{
    struct outbox *outbox = data;
    int64_t now = clock_now_ms();
    struct flight *flight;
    TAILQ_FOREACH (flight, &outbox->recording, link)
        deliveries_record(transaction, &flight->row);
    if (outbox->flying_ids)
        deliveries_settle_running(transaction, outbox->flying_ids);
    deliveries_prune(transaction, now - ((int64_t)KEPT_DAYS * DAY_MS));
    outbox->claim = deliveries_claim(transaction, now, outbox->round_claims ? ATTEMPTS_PER_HOOK : 0);
}

METRIC(attempts, METRIC_COUNTER, "beseda_hook_attempts_total", "Attempts to deliver, by the status that they left.",
       {"hook", "status"});

static void judge(struct flight *flight)
{
    const struct attempt *attempt = &flight->attempt;
    struct delivery_row *row = &flight->row;
    int64_t retry_at = delivery_retry_time(row->attempts, clock_now_ms(), row->gives_up_at, attempt->retry_after_ms,
                                           (double)randombytes_random() / UINT32_MAX);
    row->error = attempt->error ? attempt->error->message : NULL;
    row->due_at = retry_at;
    row->status = attempt->verdict == ATTEMPT_DELIVERED                     ? "delivered"
                  : attempt->verdict == ATTEMPT_UNKNOWN                     ? "unknown"
                  : attempt->verdict == ATTEMPT_WORTH_REPEATING && retry_at ? "pending"
                                                                            : "failed";
    METRIC_ADD(attempts, 1, row->hook, row->status);
    if (attempt->error)
        log_warning("hook %s: delivery %s is %s after attempt %lld: %s", row->hook, row->id, row->status,
                    (long long)row->attempts, error_code_name(attempt->error->code));
}

static void on_attempted(void *data)
{
    struct flight *flight = data;
    judge(flight);
    TAILQ_REMOVE(&flight->outbox->flying, flight, link);
    TAILQ_INSERT_TAIL(&flight->outbox->landed, flight, link);
    outbox_wake(flight->outbox);
}

static void launch(struct outbox *outbox, const struct delivery_row *claimed)
{
    struct arena *arena = arena_new();
    struct flight *flight = ARENA_NEW(arena, struct flight);
    const struct catalog *catalog = outbox->catalogs->current(outbox->catalogs);
    catalog->ref(catalog);
    flight->outbox = outbox;
    flight->row = (struct delivery_row){.id = text_copy(arena, claimed->id),
                                        .hook = text_copy(arena, claimed->hook),
                                        .attempts = claimed->attempts,
                                        .gives_up_at = claimed->gives_up_at,
                                        .body = slice_of(slice_copy(arena, claimed->body)),
                                        .caller = slice_of(slice_copy(arena, claimed->caller))};
    flight->attempt = (struct attempt){arena, outbox->runtime, catalog, &flight->row, on_attempted, flight};
    TAILQ_INSERT_TAIL(&outbox->flying, flight, link);
    attempt_start(&flight->attempt);
    if (outbox->is_stopping)
        attempt_hurry(&flight->attempt);
}

static void free_flights(struct flights *flights)
{
    for (struct flight *flight = TAILQ_FIRST(flights), *next; flight; flight = next) {
        const struct catalog *catalog = flight->attempt.catalog;
        next = TAILQ_NEXT(flight, link);
        arena_free(flight->attempt.arena);
        catalog->unref(catalog);
    }
    TAILQ_INIT(flights);
}

static void wake(void *outbox)
{
    outbox_wake(outbox);
}

static void on_round(void *data, struct error *error)
{
    struct outbox *outbox = data;
    if (error) {
        log_error("the outbox cannot use the store: %s", error->message);
        outbox->claim = (struct delivery_claim){.next_due_at = clock_now_ms() + SECOND_MS};
        outbox->wants_settling = true;
    }
    if (!error || outbox->is_stopping)
        free_flights(&outbox->recording);
    LIST_EACH (row, outbox->claim.rows.list)
        launch(outbox, row);
    arena_free(outbox->round.arena);
    outbox->round.arena = NULL;
    outbox->is_still = !outbox->wants_round && TAILQ_EMPTY(&outbox->flying);
    /* The timer is monotonic and due_at is not, so it never sleeps for long. */
    if (outbox->wants_round)
        outbox_wake(outbox);
    else if (outbox->claim.next_due_at != INT64_MAX)
        timer_start(&outbox->timer, outbox->runtime->loop,
                    MAX(SHORTEST_PAUSE_MS, MIN(outbox->claim.next_due_at - clock_now_ms(), MINUTE_MS)), wake, outbox);
}

static const char *list_flying(struct arena *arena, const struct outbox *outbox)
{
    struct buffer ids = {.arena = arena};
    const struct flight *flight;
    TAILQ_FOREACH (flight, &outbox->flying, link)
        buffer_join(&ids, ",", flight->row.id);
    return buffer_text(&ids);
}

void outbox_wake(struct outbox *outbox)
{
    outbox->is_still = false;
    outbox->wants_round = outbox->round.arena;
    if (outbox->wants_round)
        return;
    timer_stop(&outbox->timer);
    TAILQ_CONCAT(&outbox->recording, &outbox->landed, link);
    outbox->round_claims = !outbox->is_stopping;
    outbox->round = (struct store_job){
        .arena = arena_new(), .run = run_round, .done = on_round, .user = outbox, .is_concurrent = true};
    outbox->flying_ids = outbox->wants_settling ? list_flying(outbox->round.arena, outbox) : NULL;
    outbox->wants_settling = false;
    store_write(outbox->runtime->store, &outbox->round);
}

/* The deliveries of one event, on their way into its transaction. */
struct firing {
    struct outbox *outbox;
    struct slice event_data;
    struct delivery_rows rows;
};

static void store_firing(struct transaction *transaction, void *data)
{
    const struct firing *firing = data;
    struct arena *arena = transaction->arena;
    const json *conversation = view_conversation(transaction, firing->rows.list.items[0].conversation, false);
    LIST_EACH (pending, firing->rows.list) {
        struct delivery_row row = *pending;
        if (conversation)
            row.body = delivery_body(arena, &row, conversation, json_new_raw(arena, firing->event_data));
        deliveries_add(transaction, &row);
    }
}

static void on_firing_stored(void *data)
{
    outbox_wake(((struct firing *)data)->outbox);
}

struct hearing {
    struct turn *turn;
    const struct event *event;
    struct delivery_rows rows;
};

static void consider_hook(void *data, const void *compiled)
{
    struct hearing *hearing = data;
    struct turn *turn = hearing->turn;
    const struct hook *hook = compiled;
    if (!hook_listens_to(hook, turn, hearing->event))
        return;
    struct caller caller = delivery_caller(turn->arena, context_of_turn(turn), turn->row.agent, hearing->event->data);
    if (expression_holds(turn->arena, hook->condition, caller.context))
        LIST_PUSH(turn->arena, hearing->rows.list, delivery_new(turn->arena, hook, turn->row.id, &caller));
}

static void on_event(struct dialog_observer *observer, struct turn *turn, const struct event *event)
{
    struct hearing hearing = {turn, event};
    turn->catalog->each(turn->catalog, hook_type.name, consider_hook, &hearing);
    if (!hearing.rows.list.count)
        return;
    struct firing *firing = ARENA_NEW(turn->arena, struct firing);
    *firing = (struct firing){CONTAINER_OF(observer, struct outbox, observer), json_print(turn->arena, event->data),
                              hearing.rows};
    turn_write_with_log(turn, (struct side_write){store_firing, on_firing_stored, firing});
}

static void settle(void *data, [[maybe_unused]] const char *node)
{
    struct outbox *outbox = data;
    outbox->wants_settling = true;
    outbox_wake(outbox);
}

struct outbox *outbox_start(struct arena *arena, const struct tool_runtime *runtime,
                            const struct catalog_source *catalogs, struct dialog *dialog)
{
    struct outbox *outbox = ARENA_NEW(arena, struct outbox);
    *outbox = (struct outbox){.observer = {on_event}, .runtime = runtime, .catalogs = catalogs};
    TAILQ_INIT(&outbox->flying);
    TAILQ_INIT(&outbox->landed);
    TAILQ_INIT(&outbox->recording);
    dialog_observe(dialog, &outbox->observer);
    outbox->node_gone = (struct subscription){STORE_NODE_GONE, settle, outbox};
    store_subscribe(runtime->store, &outbox->node_gone);
    settle(outbox, NULL);
    return outbox;
}

void outbox_stop(struct outbox *outbox)
{
    if (!outbox)
        return;
    outbox->is_stopping = true;
    store_unsubscribe(&outbox->node_gone);
    struct flight *flight;
    TAILQ_FOREACH (flight, &outbox->flying, link)
        attempt_hurry(&flight->attempt);
    outbox_wake(outbox);
    loop_run_until(outbox->runtime->loop, &outbox->is_still);
    timer_close(&outbox->timer);
}
