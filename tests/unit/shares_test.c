/* A pool on virtual time, whose reads take as long as they were given. */
#include "support.h"
#include "tool/shares.h"

enum { CAPACITY = 8, ENDLESS_MS = 1000000 };

struct read {
    struct share share;
    int64_t arrives_ms, takes_ms, started_ms, ended_ms;
    unsigned runs;
};

static void run(struct read *reads, size_t count, int64_t until_ms)
{
    struct shares shares;
    shares_init(&shares, CAPACITY, 2);
    for (int64_t now = 0; now < until_ms; now += SHARES_REVIEW_MS) {
        for (struct read *read = reads; read < reads + count; read++) {
            if (read->arrives_ms == now)
                assert_true(shares_add(&shares, &read->share));
            if (read->share.state == SHARE_RUNNING && !read->ended_ms && now >= read->started_ms + read->takes_ms) {
                read->ended_ms = now;
                shares_remove(&shares, &read->share);
            }
        }
        shares_postpone_one(&shares, now);
        for (struct share *share; (share = shares_next(&shares, now));) {
            shares_start(&shares, share, now);
            CONTAINER_OF(share, struct read, share)->started_ms = now;
            CONTAINER_OF(share, struct read, share)->runs++;
        }
        assert_true(shares.running_count <= CAPACITY);
    }
    for (struct read *read = reads; read < reads + count; read++)
        if (!read->ended_ms)
            shares_remove(&shares, &read->share);
}

static char callers[200];

TEST(a_quick_read_hardly_waits_behind_any_crowd)
{
    for (size_t per_caller = 1; per_caller <= 4; per_caller++) {
        struct read reads[101] = {
            [100] = {.share.caller = &callers[100], .arrives_ms = 100, .takes_ms = SHARES_REVIEW_MS}};
        for (size_t i = 0; i < 100; i++)
            reads[i] = (struct read){.share.caller = &callers[i / per_caller], .takes_ms = ENDLESS_MS};
        run(reads, COUNT_OF(reads), 2000);
        assert_in_range(reads[100].ended_ms, 100, 100 + SHARES_SLOW_MS + SHARES_REVIEW_MS);
    }
}

TEST(slow_reads_are_left_alone_while_nobody_waits)
{
    struct read reads[CAPACITY];
    for (size_t i = 0; i < CAPACITY; i++)
        reads[i] = (struct read){.share.caller = &callers[i], .takes_ms = 3000};
    run(reads, CAPACITY, 4000);
    EACH_ROW (read, reads)
        assert_int_equal(read->ended_ms, 3000);
}

TEST(every_read_ends_and_is_seldom_repeated)
{
    struct read reads[100];
    for (size_t i = 0; i < COUNT_OF(reads); i++)
        reads[i] = (struct read){.share = {.caller = &callers[random_below(40)], .group = &callers[random_below(2)]},
                                 .arrives_ms = (int64_t)SHARES_REVIEW_MS * random_below(100),
                                 .takes_ms = random_below(2) ? SHARES_REVIEW_MS : 2000};
    run(reads, COUNT_OF(reads), 60000);
    EACH_ROW (read, reads) {
        assert_true(read->ended_ms > 0);
        assert_in_range(read->runs, 1, read->takes_ms < SHARES_SLOW_MS ? 1 : 3);
    }
}

RUN_TESTS(cmocka_unit_test(a_quick_read_hardly_waits_behind_any_crowd),
          cmocka_unit_test(slow_reads_are_left_alone_while_nobody_waits),
          cmocka_unit_test(every_read_ends_and_is_seldom_repeated))
