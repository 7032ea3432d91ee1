/* The work queue on a real store, and on a clock that the test sets. */
#include "base/buffer.h"
#include "support.h"
#include "work/queue.h"

static const int64_t START = 1800000000000, PATIENCE_MS = 3 * DAY_MS;

static struct bench {
    struct loop *loop;
    struct store *store;
    struct scheduler *scheduler;
    struct work_queue *queue;
    int64_t now;

    const struct work_outcome *answer; /* with NULL, attempts stay open */
    LIST(struct work_attempt *) open;
    LIST(int64_t) start_times;
    struct buffer started, recorded;
    bool refuses_records;
} bench;

static int64_t read_clock([[maybe_unused]] const struct work_clock *clock)
{
    return bench.now;
}

static void start([[maybe_unused]] void *user, struct work_attempt *attempt, [[maybe_unused]] const void *loaded)
{
    buffer_join(&bench.started, " ", attempt->row.id);
    LIST_PUSH(arena, bench.start_times, bench.now);
    if (bench.answer)
        work_attempt_finish(attempt, *bench.answer);
    else
        LIST_PUSH(arena, bench.open, attempt);
}

static void record(struct transaction *transaction, const struct work_row *row, const struct work_outcome *outcome)
{
    static const char *const names[] = {[WORK_DONE] = "done", [WORK_FAILED] = "failed", [WORK_UNKNOWN] = "unknown"};
    if (bench.refuses_records)
        transaction_fail(transaction, error_new(transaction->arena, ERROR_UNAVAILABLE, "the disk is full"));
    else if (outcome->verdict != WORK_RETRY)
        buffer_format(&bench.recorded, "%s:%s ", row->id, names[outcome->verdict]);
}

static const struct work_kind kind = {
    .name = "test", .title = "the test", .attempts_per_lane = 2, .start = start, .record = record};
static const struct work_outcome done = {.verdict = WORK_DONE}, retry = {.verdict = WORK_RETRY};

static void write_now(void (*run)(struct transaction *transaction, void *user), const void *user)
{
    expect_success("write", store_write_now(bench.store, arena, run, (void *)user));
}

static void start_queue(void)
{
    bench.queue = work_queue_start(bench.scheduler, bench.store, &kind, NULL);
}

static int set_up([[maybe_unused]] void **state)
{
    static const struct work_clock clock = {read_clock};
    bench = (struct bench){.loop = loop_new(), .now = START, .answer = &done};
    expect_success("open", store_open(arena, bench.loop, &(struct store_options){.is_exclusive = true}, &bench.store));
    bench.scheduler = scheduler_new(bench.loop, bench.store, &clock);
    start_queue();
    return 0;
}

static int tear_down([[maybe_unused]] void **state)
{
    bench.answer = &done;
    LIST_EACH (attempt, bench.open)
        if (*attempt)
            work_attempt_finish(*attempt, done);
    work_queue_stop(bench.queue);
    scheduler_free(bench.scheduler);
    store_close(bench.store);
    loop_free(bench.loop);
    buffer_free(&bench.started);
    buffer_free(&bench.recorded);
    return 0;
}

static void add_row(struct transaction *transaction, void *data)
{
    struct work_row row = *(const struct work_row *)data;
    row.kind = kind.name;
    row.lane = row.lane ? row.lane : "";
    row.due_at = row.due_at ? row.due_at : START;
    row.gives_up_at = START + PATIENCE_MS;
    work_rows_add(transaction, &row);
}

static void add(struct work_row row)
{
    write_now(add_row, &row);
    work_queue_wake(bench.queue);
    scheduler_catch_up(bench.scheduler);
}

static void finish(size_t index, struct work_outcome outcome)
{
    work_attempt_finish(bench.open.items[index], outcome);
    bench.open.items[index] = NULL;
    scheduler_catch_up(bench.scheduler);
}

static void pass_time_until(int64_t end)
{
    for (int64_t next; (next = scheduler_catch_up(bench.scheduler)) <= end;)
        bench.now = next;
    bench.now = end;
}

#define EXPECT(buffer, want) expect_text(#buffer, buffer_text(&bench.buffer), want)

TEST(retries_back_off_and_last_three_days)
{
    bench.answer = &retry;
    add((struct work_row){.id = "a"});
    pass_time_until(START + (2 * PATIENCE_MS));
    EXPECT(recorded, "a:failed ");
    const int64_t *times = bench.start_times.items;
    size_t last = bench.start_times.count - 1;
    int64_t longest = SECOND_MS;
    for (size_t i = 1; i < last; i++) {
        assert_in_range(times[i] - times[i - 1], longest * 4 / 5, longest);
        longest = longest * 3 < 2 * HOUR_MS ? longest * 3 : 2 * HOUR_MS;
    }
    assert_int_equal(times[last], START + PATIENCE_MS);
}

TEST(a_pause_that_is_asked_for_is_kept_up_to_two_hours)
{
    bench.answer = NULL;
    add((struct work_row){.id = "a"});
    finish(0, (struct work_outcome){.verdict = WORK_RETRY, .retry_after_ms = HOUR_MS});
    pass_time_until(START + HOUR_MS);
    finish(1, (struct work_outcome){.verdict = WORK_RETRY, .retry_after_ms = DAY_MS});
    pass_time_until(START + DAY_MS);
    assert_int_equal(bench.start_times.items[1], START + HOUR_MS);
    assert_int_equal(bench.start_times.items[2], START + (3 * HOUR_MS));
}

TEST(an_item_waits_until_it_is_due_and_can_be_brought_forward)
{
    add((struct work_row){.id = "a", .due_at = START + HOUR_MS});
    add((struct work_row){.id = "b", .due_at = START + DAY_MS});
    pass_time_until(START + HOUR_MS - 1);
    EXPECT(started, "");
    pass_time_until(START + HOUR_MS);
    EXPECT(started, "a");
    add((struct work_row){.id = "b"});
    pass_time_until(START + PATIENCE_MS);
    EXPECT(started, "a b");
    assert_int_equal(bench.start_times.items[1], START + HOUR_MS);
}

TEST(a_full_lane_delays_no_other)
{
    bench.answer = NULL;
    for (const char *const *id = (const char *[]){"a", "b", "c", NULL}; *id; id++)
        add((struct work_row){.id = *id, .lane = "slow"});
    add((struct work_row){.id = "d", .lane = "quick"});
    EXPECT(started, "a b d");
    finish(0, done);
    EXPECT(started, "a b d c");
}

TEST(those_with_one_key_go_in_the_order_of_adding_through_retries)
{
    bench.answer = NULL;
    for (const char *const *id = (const char *[]){"z", "y", "x", NULL}; *id; id++)
        add((struct work_row){.id = *id, .ordering_key = "chat"});
    finish(0, retry);
    add((struct work_row){.id = "other", .ordering_key = "another chat"});
    EXPECT(started, "z other");
    pass_time_until(START + MINUTE_MS);
    finish(2, (struct work_outcome){.verdict = WORK_UNKNOWN});
    finish(3, done);
    EXPECT(started, "z other z y x");
    EXPECT(recorded, "z:unknown y:done ");
}

static void erase(struct transaction *transaction, void *conversation)
{
    work_rows_erase_conversation(transaction, conversation);
}

TEST(an_erased_item_lets_the_next_go_ahead)
{
    add((struct work_row){.id = "a", .ordering_key = "chat", .conversation = "old", .due_at = START + DAY_MS});
    add((struct work_row){.id = "b", .ordering_key = "chat", .conversation = "new"});
    EXPECT(started, "");
    write_now(erase, "old");
    pass_time_until(START + PATIENCE_MS);
    EXPECT(started, "b");
}

static void claim_as(struct transaction *transaction, void *node)
{
    transaction->node = node ? node : transaction->node;
    work_rows_claim(transaction, kind.name, START, 10);
}

TEST(of_a_node_that_is_gone_only_the_repeatable_is_repeated)
{
    work_queue_stop(bench.queue);
    write_now(add_row, &(struct work_row){.id = "repeatable", .is_repeatable = true});
    write_now(add_row, &(struct work_row){.id = "once"});
    write_now(claim_as, "gone");
    start_queue();
    scheduler_catch_up(bench.scheduler);
    EXPECT(started, "repeatable");
    EXPECT(recorded, "once:unknown repeatable:done ");
}

TEST(a_failure_of_the_store_loses_no_outcome_and_repeats_no_attempt)
{
    bench.answer = NULL;
    add((struct work_row){.id = "finished"});
    add((struct work_row){.id = "running"});
    write_now(add_row, &(struct work_row){.id = "claimed unawares"});
    write_now(claim_as, NULL);
    bench.refuses_records = true;
    finish(0, done);
    pass_time_until(START + MINUTE_MS);
    EXPECT(recorded, "");
    bench.refuses_records = false;
    pass_time_until(START + HOUR_MS);
    EXPECT(recorded, "finished:done ");
    EXPECT(started, "finished running claimed unawares");
}

static void tick(void *data)
{
    struct work_source *source = data;
    LIST_PUSH(arena, bench.start_times, bench.now);
    work_end_round(source, bench.now + SECOND_MS);
}

TEST(a_clock_that_is_set_back_does_not_stall_a_source)
{
    struct work_source source = {.name = "the ticks", .begin = tick, .user = &source};
    work_start(&source, bench.scheduler, WORK_AT_ONCE);
    scheduler_catch_up(bench.scheduler);
    bench.now -= HOUR_MS;
    add((struct work_row){.id = "a"});
    pass_time_until(bench.now + (2 * SECOND_MS));
    work_stop(&source);
    assert_int_equal(bench.start_times.count, 4);
}

#define ON_BENCH(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

RUN_TESTS(ON_BENCH(retries_back_off_and_last_three_days), ON_BENCH(a_pause_that_is_asked_for_is_kept_up_to_two_hours),
          ON_BENCH(an_item_waits_until_it_is_due_and_can_be_brought_forward), ON_BENCH(a_full_lane_delays_no_other),
          ON_BENCH(those_with_one_key_go_in_the_order_of_adding_through_retries),
          ON_BENCH(an_erased_item_lets_the_next_go_ahead),
          ON_BENCH(of_a_node_that_is_gone_only_the_repeatable_is_repeated),
          ON_BENCH(a_failure_of_the_store_loses_no_outcome_and_repeats_no_attempt),
          ON_BENCH(a_clock_that_is_set_back_does_not_stall_a_source))
