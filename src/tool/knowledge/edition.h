/* All of a tool's passages at one moment, ready to search. It never changes, so any thread may read it. */
#pragma once
#include "base/json.h"
#include "base/map.h"
#include "store/sql.h"

struct edition {
    struct arena *arena;
    unsigned references; /* on the loop */
    const char *embedder;
    struct map *versions; /* by the document's name */

    struct search_index *index;
    LIST(struct edition_entry) entries;
    int texts;       /* a file with no name, so that they take no memory */
    float unrelated; /* the cosine of texts that have nothing in common */
};

struct edition_source {
    const char *tool, *embedder;
    bool is_built_in;   /* that embedder */
    const char *folder; /* the store's, or NULL */
};

/* On the store's thread. It has one reference, also where the transaction has failed. */
struct edition *edition_read(struct transaction *transaction, const struct edition_source *source);

void edition_release(struct edition *edition); /* accepts NULL */

struct edition_query {
    struct slice text, vector;
    bool wants_only_relevant;
    /* The tool's files, folders and urls now. An edition outlasts a change, which may also have widened its access. */
    struct sql_names sources;
};

/* *passages is [{text, source, page?}], best first. *is_answered tells whether any of them bears on the query. */
[[nodiscard]] struct error *edition_search(struct arena *arena, const struct edition *edition,
                                           const struct edition_query *query, json **passages, bool *is_answered);
