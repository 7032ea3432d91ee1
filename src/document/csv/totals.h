/* Finds the rows that sum other rows. Kept, they would double every sum. */
#pragma once
#include "document/csv/profile.h"

struct totals;

/* profiles holds the sums of the rows that were kept so far. */
struct totals *totals_new(const struct csv_import *import, const struct profile *profiles);

/* For each row in turn, before it is profiled. Refuses one that may be a total as well as data. */
[[nodiscard]] struct error *totals_judge(struct totals *totals, const struct csv_record *record, bool is_last,
                                         bool *is_total);

/* After a row has been profiled. */
void totals_note_kept(struct totals *totals, const struct csv_record *record);

[[nodiscard]] struct error *totals_finish(struct totals *totals);
