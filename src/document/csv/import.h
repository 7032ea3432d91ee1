/* What the steps of reading one CSV file share. */
#pragma once
#include "base/json.h"
#include "document/csv/records.h"

struct csv_import {
    struct arena *arena;
    const json *settings; /* as in duckdb.yaml */
    json *advice;         /* an array of sentences: what was left out, or read in a way that may surprise */
    struct slice text;

    /* Set by csv_find_layout. */
    char delimiter;
    struct csv_record header; /* its fields are empty where the file has none */
    struct csv_position data;
};

[[gnu::format(printf, 2, 3)]] void csv_advise(const struct csv_import *import, const char *format, ...);

/* setting is the one that would mend it, or NULL. */
[[gnu::format(printf, 3, 4)]] struct error *csv_refuse(const struct csv_import *import, const char *setting,
                                                       const char *format, ...);

/* As csv_refuse; but a file that a stored tool already reads stays in use, and the message is advice. */
[[gnu::format(printf, 3, 4)]] struct error *csv_doubt(const struct csv_import *import, const char *setting,
                                                      const char *format, ...);

/* A value, short enough for a message. */
const char *csv_excerpt(const struct csv_import *import, struct slice text);
const char *csv_first_words(const struct csv_import *import, const struct csv_record *record);

/* Finds the delimiter and the header, below any title. */
[[nodiscard]] struct error *csv_find_layout(struct csv_import *import);

struct csv_reader *csv_read_data(const struct csv_import *import);
