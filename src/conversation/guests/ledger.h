/*
 * What guests have used today. It is counted in memory and added to the store's rows once a second, so a turn waits for
 * nothing, and each node learns the others' share from the sums.
 */
#pragma once
#include "conversation/guests/daily_limits.h"
#include "tool/tool.h"

struct guest_ledger;

/* Both are borrowed. */
struct guest_ledger *guest_ledger_new(const struct tool_runtime *runtime, const struct catalog_source *catalogs);

/* Reads what was used before this start. Blocks. */
void guest_ledger_load(struct guest_ledger *ledger);

/* Blocks until all is saved. */
void guest_ledger_free(struct guest_ledger *ledger);

void guest_ledger_add(struct guest_ledger *ledger, const char *guest_address,
                      const int64_t amounts[GUEST_MEASURE_COUNT]);

/* ERROR_DAILY_LIMIT once the guest, or all of them, have used up this measure. */
[[nodiscard]] struct error *guest_ledger_check(struct arena *arena, struct guest_ledger *ledger,
                                               const char *guest_address, enum guest_measure measure);

/* The name of a limit that this guest has reached and that no conversation has been told of; NULL if there is none. */
const char *guest_ledger_take_news(struct guest_ledger *ledger, const char *guest_address);

/* A write that is submitted after this sees all that has been added. */
void guest_ledger_save(struct guest_ledger *ledger);

struct guest_day {
    char date[16];
    int64_t ends_at;
};
const struct guest_day *guest_ledger_today(struct guest_ledger *ledger);
