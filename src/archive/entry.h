/* What the archive learns from a conversation's new events: terms to find it by, and counts for the statistics. */
#pragma once
#include "archive/statistics.h"
#include "archive/terms.h"
#include "store/rows/archive_rows.h"

enum { ENTRY_MAX_TERMS = 50000 };

struct entry {
    struct archive_row row; /* as it is to be stored */
    int64_t previous_seq;
    bool has_more; /* its events were too many for one reading */
    struct tallies tallies;
};

/* Returns the count of bytes read. */
size_t entry_read(struct transaction *transaction, struct term_maker *maker, const struct archive_row *stored,
                  struct entry *out);

/* Adds to the statistics what the index has not read yet, in the transaction that erases the conversation. */
void entry_count_before_erasure(struct transaction *transaction, const char *id);

/* A conversation's number is this, or the next one that is free. */
int64_t entry_first_number(int64_t started_at);

/* When the conversation with this id began, or -1 where it is no id. */
int64_t entry_time_of(const char *id);
