#include "tool/failure_limit.h"

#include "base/clock.h"
#include "store/vault.h"

#include <ctype.h>
#include <sys/param.h>

enum { NUMBER_DIGITS = 10 };
static const int64_t conversation_lockout_ms = 30LL * DAY_MS;

bool failure_limit_applies(const struct function *function, const struct caller *caller)
{
    return function->rules.max_failures && (caller->attempter.conversation_id || caller->attempter.customer_id);
}

/* +7 916… and 8916… are one number, and so are all that are withheld. */
static const char *last_digits(struct arena *arena, const char *number)
{
    if (!number)
        return NULL;
    struct buffer digits = {.arena = arena};
    for (; *number; number++)
        if (isdigit((unsigned char)*number))
            buffer_add_byte(&digits, *number);
    return buffer_text(&digits) + (digits.length > NUMBER_DIGITS ? digits.length - NUMBER_DIGITS : 0);
}

static void add_subject(struct failure_tally *tally, const char *kind, const char *id)
{
    if (id)
        LIST_PUSH(tally->arena, tally->subjects,
                  vault_sign(tally->arena, tally->runtime->vault, "failures",
                             slice_of(text_format(tally->arena, "%s %s", kind, id))));
}

static const char *name_of(struct arena *arena, const struct function *function)
{
    return text_format(arena, "%s.%s", function->tool->name, function->signature.name);
}

static int64_t count_left(struct arena *arena, const struct failure_counts *counts, const struct function *function)
{
    int64_t most = 0;
    LIST_EACH (count, counts->list)
        if (text_equal(count->function_name, name_of(arena, function)))
            most = MAX(most, count->failures);
    return MAX(function->rules.max_failures - most, 0);
}

int64_t failure_tally_left(const struct failure_tally *tally, const struct function *function)
{
    return count_left(tally->arena, &tally->counts, function);
}

static void read_counts(struct transaction *transaction, void *data)
{
    struct failure_tally *tally = data;
    tally->counts = (struct failure_counts){0};
    LIST_EACH (subject, tally->subjects)
        function_failures_read(transaction, *subject, clock_now_ms(), &tally->counts);
}

static void add_failures(struct transaction *transaction, const struct failure_tally *tally, int64_t failures)
{
    const struct function *function = tally->function;
    LIST_EACH (subject, tally->subjects) {
        bool is_conversation = subject == tally->subjects.items && tally->caller->attempter.conversation_id;
        function_failures_add(
            transaction,
            &(struct failure_count){.subject = *subject,
                                    .function_name = name_of(transaction->arena, function),
                                    .failures = failures,
                                    .expires_at = clock_now_ms() + (is_conversation ? conversation_lockout_ms
                                                                                    : function->rules.lockout_ms)});
    }
}

static void charge(struct transaction *transaction, void *data)
{
    struct failure_tally *tally = data;
    function_failures_forget_expired(transaction, clock_now_ms());
    read_counts(transaction, tally);
    if (count_left(transaction->arena, &tally->counts, tally->function))
        add_failures(transaction, tally, 1);
    else
        transaction_fail(transaction, error_new(transaction->arena, ERROR_FORBIDDEN,
                                                "not run: %s has failed too many times for this user",
                                                tally->function->signature.name));
}

static void refund(struct transaction *transaction, void *tally)
{
    add_failures(transaction, tally, -1);
    function_failures_forget_expired(transaction, clock_now_ms());
}

static void on_job_done(void *data, struct error *error)
{
    struct failure_tally *tally = data;
    tally->on_done(tally->user, error);
}

/* The job has an arena of its own, since the loop goes on using the tally's. */
static struct store_job *prepare(struct failure_tally *tally, void (*run)(struct transaction *transaction, void *tally))
{
    const struct attempter *attempter = &tally->caller->attempter;
    if (!tally->job.arena) {
        add_subject(tally, "conversation", attempter->conversation_id);
        add_subject(tally, "customer", attempter->customer_id);
        add_subject(tally, "number", last_digits(tally->arena, attempter->phone_number));
        add_subject(tally, "address", attempter->address);
        tally->job.arena = arena_new();
        arena_adopt(tally->arena, tally->job.arena);
    }
    tally->job = (struct store_job){.arena = tally->job.arena, .run = run, .done = on_job_done, .user = tally};
    return &tally->job;
}

void failure_tally_read(struct failure_tally *tally)
{
    store_read(tally->runtime->store, prepare(tally, read_counts));
}

void failure_tally_charge(struct failure_tally *tally, const struct function *function)
{
    tally->function = function;
    store_write(tally->runtime->store, prepare(tally, charge));
}

void failure_tally_refund(struct failure_tally *tally)
{
    store_write(tally->runtime->store, prepare(tally, refund));
}
