#include "conversation/guests/ledger.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/metrics.h"
#include "store/store.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define LIMIT_REACHED_TOPIC "guest_limit.reached"

/* Past this many, an address that is within its limits is left to the store between its uses. */
enum { MAX_KEPT_ACCOUNTS = 50000 };

METRIC(used, METRIC_COUNTER, "beseda_guest_usage_total", "What guests have used.", {"unit"});
METRIC(reached, METRIC_COUNTER, "beseda_guest_limits_reached_total", "Times that a daily limit was reached.",
       {"limit"});

struct account {
    int64_t used[GUEST_MEASURE_COUNT], unsaved[GUEST_MEASURE_COUNT];
    bool has_news[GUEST_MEASURE_COUNT];
    bool is_listed; /* among the changed */
    SLIST_ENTRY(account) link;
    char address[];
};

struct guest_ledger {
    const struct tool_runtime *runtime;
    const struct catalog_source *catalogs;
    struct guest_day today;
    struct map accounts;
    SLIST_HEAD(, account) changed;
    struct timer save_timer, midnight;
    struct subscription peers;
    size_t save_count;
    bool is_idle, has_old_addresses;
};

struct save {
    struct store_job job;
    struct guest_ledger *ledger;
    struct guest_day day;
    struct guest_usages more, sums;
    bool forgets_addresses;
};

static const struct settings *settings_for(const struct guest_ledger *ledger)
{
    return settings_of(ledger->catalogs->current(ledger->catalogs));
}

static struct account *account_for(struct guest_ledger *ledger, const char *address)
{
    struct account *account = map_get(&ledger->accounts, address);
    if (account)
        return account;
    account = memory_zeroed(sizeof *account + strlen(address) + 1);
    map_put(&ledger->accounts, memcpy(account->address, address, strlen(address) + 1), account);
    return account;
}

static void free_account([[maybe_unused]] void *user, [[maybe_unused]] const char *address, void *account)
{
    free(account);
}

static void close_accounts(struct guest_ledger *ledger)
{
    map_each(&ledger->accounts, free_account, NULL);
    map_clear(&ledger->accounts);
    SLIST_INIT(&ledger->changed);
}

static void save_now(void *ledger)
{
    guest_ledger_save(ledger);
}

static void note_change(struct guest_ledger *ledger, struct account *account)
{
    if (SLIST_EMPTY(&ledger->changed))
        timer_start(&ledger->save_timer, ledger->runtime->loop, SECOND_MS, save_now, ledger);
    if (!account->is_listed)
        SLIST_INSERT_HEAD(&ledger->changed, account, link);
    account->is_listed = true;
}

static bool is_used_up(const struct guest_ledger *ledger, const struct account *account, enum guest_measure measure)
{
    return account && account->used[measure] >= daily_limit(settings_for(ledger), measure, account->address);
}

static void tell_peers(struct transaction *transaction, void *address)
{
    sql_publish(transaction, LIMIT_REACHED_TOPIC, address);
}

static void report_limit(struct guest_ledger *ledger, struct account *account, enum guest_measure measure)
{
    const char *limit = daily_limit_name(measure, account->address);
    METRIC_ADD(reached, 1, limit);
    log_warning("workspace %s: guests%s%s have reached settings.guest_limits.%s, and are refused until midnight",
                store_workspace(ledger->runtime->store), *account->address ? " at " : "", account->address, limit);
    account->has_news[measure] = true;
    guest_ledger_save(ledger);
    if (store_is_shared(ledger->runtime->store))
        store_write_and_forget(ledger->runtime->store, tell_peers, slice_of(account->address));
}

/* Adding nothing to a row brings its sums. */
static void hear_peer(void *data, const char *address)
{
    struct guest_ledger *ledger = data;
    if (!address)
        return;
    note_change(ledger, account_for(ledger, address));
    guest_ledger_save(ledger);
}

static void take_sum(struct guest_ledger *ledger, const struct guest_usage *sum, const struct guest_usage *added)
{
    struct account *account = account_for(ledger, sum->address);
    bool matters = account->is_listed || !*account->address || ledger->accounts.count <= MAX_KEPT_ACCOUNTS;
    for (enum guest_measure measure = 0; measure < GUEST_MEASURE_COUNT; measure++) {
        bool was_used_up = is_used_up(ledger, account, measure);
        account->used[measure] = MAX(account->used[measure], sum->amounts[measure] + account->unsaved[measure]);
        if (!is_used_up(ledger, account, measure))
            continue;
        matters = true;
        /* Several nodes have reached it between them, and this one's share was the last. */
        if (!was_used_up && sum->amounts[measure] - added->amounts[measure] <
                                daily_limit(settings_for(ledger), measure, account->address))
            report_limit(ledger, account, measure);
    }
    if (!matters) {
        map_remove(&ledger->accounts, account->address);
        free(account);
    }
}

static void put_back(struct guest_ledger *ledger, const struct guest_usage *usage)
{
    struct account *account = account_for(ledger, usage->address);
    for (size_t measure = 0; measure < GUEST_MEASURE_COUNT; measure++)
        account->unsaved[measure] += usage->amounts[measure];
    note_change(ledger, account);
}

static void write_save(struct transaction *transaction, void *data)
{
    struct save *save = data;
    if (save->forgets_addresses)
        guest_usage_forget_addresses(transaction, save->day.date);
    save->sums = guest_usage_add(transaction, &save->more);
}

static void on_saved(void *data, struct error *error)
{
    struct save *save = data;
    struct guest_ledger *ledger = save->ledger;
    ledger->has_old_addresses |= error && save->forgets_addresses;
    for (size_t i = 0; i < save->more.list.count && text_equal(save->day.date, ledger->today.date); i++) {
        if (error)
            put_back(ledger, &save->more.list.items[i]);
        else
            take_sum(ledger, &save->sums.list.items[i], &save->more.list.items[i]);
    }
    arena_free(save->job.arena);
    ledger->is_idle = !--ledger->save_count;
}

static int compare_addresses(const void *left, const void *right)
{
    return strcmp(((const struct guest_usage *)left)->address, ((const struct guest_usage *)right)->address);
}

void guest_ledger_save(struct guest_ledger *ledger)
{
    if (SLIST_EMPTY(&ledger->changed) && !ledger->has_old_addresses)
        return;
    struct arena *arena = arena_new();
    struct save *save = ARENA_NEW(arena, struct save);
    *save =
        (struct save){.job = {.arena = arena, .run = write_save, .done = on_saved, .user = save, .is_concurrent = true},
                      .ledger = ledger,
                      .day = ledger->today,
                      .forgets_addresses = ledger->has_old_addresses};
    for (struct account *account; (account = SLIST_FIRST(&ledger->changed));) {
        SLIST_REMOVE_HEAD(&ledger->changed, link);
        account->is_listed = false;
        struct guest_usage usage = {.day = save->day.date, .address = text_copy(arena, account->address)};
        memcpy(usage.amounts, account->unsaved, sizeof usage.amounts);
        memset(account->unsaved, 0, sizeof account->unsaved);
        LIST_PUSH(arena, save->more.list, usage);
    }
    /* Nodes that lock rows in one order meet no deadlock. */
    if (save->more.list.count)
        qsort(save->more.list.items, save->more.list.count, sizeof(struct guest_usage), compare_addresses);
    ledger->has_old_addresses = ledger->is_idle = false;
    ledger->save_count++;
    store_write(ledger->runtime->store, &save->job);
}

static void on_midnight(void *data)
{
    struct guest_ledger *ledger = data;
    int64_t left_ms = guest_ledger_today(ledger)->ends_at - clock_now_ms();
    timer_start(&ledger->midnight, ledger->runtime->loop, MAX(left_ms, SECOND_MS), on_midnight, ledger);
    guest_ledger_save(ledger);
}

const struct guest_day *guest_ledger_today(struct guest_ledger *ledger)
{
    int64_t now = clock_now_ms();
    if (now < ledger->today.ends_at)
        return &ledger->today;
    const char *zone = settings_for(ledger)->timezone;
    struct tm local = clock_local(zone, now);
    struct guest_day day = {
        .ends_at = clock_from_local(
            zone, (struct tm){.tm_year = local.tm_year, .tm_mon = local.tm_mon, .tm_mday = local.tm_mday + 1})};
    strftime(day.date, sizeof day.date, "%F", &local);
    if (!text_equal(day.date, ledger->today.date)) {
        guest_ledger_save(ledger);
        close_accounts(ledger);
        ledger->has_old_addresses = true;
    }
    ledger->today = day;
    return &ledger->today;
}

void guest_ledger_add(struct guest_ledger *ledger, const char *guest_address,
                      const int64_t amounts[GUEST_MEASURE_COUNT])
{
    struct arena *scratch = arena_new();
    struct guest_addresses addresses = daily_limit_addresses(scratch, guest_address);
    guest_ledger_today(ledger);
    for (enum guest_measure measure = 0; measure < GUEST_MEASURE_COUNT; measure++) {
        if (amounts[measure] <= 0)
            continue;
        METRIC_ADD(used, (double)amounts[measure] / (double)guest_units[measure].size, guest_units[measure].name);
        for (size_t i = 0; i < addresses.count; i++) {
            struct account *account = account_for(ledger, addresses.items[i]);
            bool was_used_up = is_used_up(ledger, account, measure);
            account->used[measure] += amounts[measure];
            account->unsaved[measure] += amounts[measure];
            note_change(ledger, account);
            if (!was_used_up && is_used_up(ledger, account, measure))
                report_limit(ledger, account, measure);
        }
    }
    arena_free(scratch);
}

struct error *guest_ledger_check(struct arena *arena, struct guest_ledger *ledger, const char *guest_address,
                                 enum guest_measure measure)
{
    struct guest_addresses addresses = daily_limit_addresses(arena, guest_address);
    guest_ledger_today(ledger);
    for (size_t i = 0; i < addresses.count; i++)
        if (is_used_up(ledger, map_get(&ledger->accounts, addresses.items[i]), measure))
            return error_new(arena, ERROR_DAILY_LIMIT, "%s reached today's limit, settings.guest_limits.%s",
                             i ? "this address has" : "guests have", daily_limit_name(measure, addresses.items[i]));
    return NULL;
}

const char *guest_ledger_take_news(struct guest_ledger *ledger, const char *guest_address)
{
    struct arena *scratch = arena_new();
    struct guest_addresses addresses = daily_limit_addresses(scratch, guest_address);
    const char *limit = NULL;
    for (size_t i = 0; i < addresses.count && !limit; i++) {
        struct account *account = map_get(&ledger->accounts, addresses.items[i]);
        for (enum guest_measure measure = 0; account && measure < GUEST_MEASURE_COUNT && !limit; measure++) {
            limit = account->has_news[measure] ? daily_limit_name(measure, account->address) : NULL;
            account->has_news[measure] = false;
        }
    }
    arena_free(scratch);
    return limit;
}

struct guest_ledger *guest_ledger_new(const struct tool_runtime *runtime, const struct catalog_source *catalogs)
{
    struct guest_ledger *ledger = memory_zeroed(sizeof *ledger);
    *ledger = (struct guest_ledger){.runtime = runtime,
                                    .catalogs = catalogs,
                                    .peers = {.topic = LIMIT_REACHED_TOPIC, .on_message = hear_peer, .user = ledger},
                                    .is_idle = true};
    return ledger;
}

struct loading {
    const char *day;
    int64_t limits[GUEST_MEASURE_COUNT];
    struct guest_usages rows;
};

static void read_today(struct transaction *transaction, void *data)
{
    struct loading *loading = data;
    loading->rows = guest_usage_heaviest(transaction, loading->day, loading->limits, MAX_KEPT_ACCOUNTS);
}

void guest_ledger_load(struct guest_ledger *ledger)
{
    struct arena *arena = arena_new();
    struct loading loading = {.day = text_copy(arena, guest_ledger_today(ledger)->date)};
    daily_limits_of_address(settings_for(ledger), loading.limits);
    store_subscribe(ledger->runtime->store, &ledger->peers);
    struct error *error = store_write_now(ledger->runtime->store, arena, read_today, &loading);
    if (error)
        log_error("what guests have used today cannot be read: %s", error->message);
    LIST_EACH (row, loading.rows.list)
        memcpy(account_for(ledger, row->address)->used, row->amounts, sizeof row->amounts);
    arena_free(arena);
    on_midnight(ledger);
}

void guest_ledger_free(struct guest_ledger *ledger)
{
    store_unsubscribe(&ledger->peers);
    timer_close(&ledger->midnight);
    guest_ledger_save(ledger);
    loop_run_until(ledger->runtime->loop, &ledger->is_idle);
    timer_close(&ledger->save_timer);
    close_accounts(ledger);
    free(ledger);
}
