/* The part of DuckDB's C API that the worker uses. The library is large, so only a worker loads it. */
#pragma once
#include "base/error.h"

struct duck_database;
struct duck_config;
struct duck_connection;
struct duck_context;
struct duck_statement;
struct duck_chunk;
struct duck_vector;
struct duck_type;
struct duck_value;
struct duck_appender;

struct duck_result {
    void *opaque[6];
};

enum duck_type_id {
    DUCK_BOOLEAN = 1,
    DUCK_TINYINT,
    DUCK_SMALLINT,
    DUCK_INTEGER,
    DUCK_BIGINT,
    DUCK_UTINYINT,
    DUCK_USMALLINT,
    DUCK_UINTEGER,
    DUCK_UBIGINT,
    DUCK_FLOAT,
    DUCK_DOUBLE,
    DUCK_TIMESTAMP,
    DUCK_DATE,
    DUCK_TIME,
    DUCK_INTERVAL,
    DUCK_HUGEINT,
    DUCK_VARCHAR,
    DUCK_BLOB,
    DUCK_DECIMAL,
    DUCK_TIMESTAMP_S,
    DUCK_TIMESTAMP_MS,
    DUCK_TIMESTAMP_NS,
    DUCK_ENUM,
    DUCK_LIST,
    DUCK_STRUCT,
    DUCK_MAP,
    DUCK_UUID,
    DUCK_UNION,
    DUCK_BIT,
    DUCK_TIME_TZ,
    DUCK_TIMESTAMP_TZ,
    DUCK_UHUGEINT,
    DUCK_ARRAY,
    DUCK_TIME_NS = 39,
};

enum { DUCK_STATEMENT_SELECT = 1 };

/* X(result, the name after "duckdb_", parameters). An int result that is no constant above is 0 on success. */
#define DUCK_FUNCTIONS(X) \
    X(int, create_config, (struct duck_config **)) \
    X(int, set_config, (struct duck_config *, const char *, const char *)) \
    X(int, open_ext, (const char *, struct duck_database **, struct duck_config *, char **)) \
    X(int, connect, (struct duck_database *, struct duck_connection **)) \
    X(void, disconnect, (struct duck_connection **)) \
    X(void, connection_get_client_context, (struct duck_connection *, struct duck_context **)) \
    X(struct duck_value *, client_context_get_config_option, (struct duck_context *, const char *, int *)) \
    X(void, destroy_client_context, (struct duck_context **)) \
    X(char *, get_varchar, (struct duck_value *)) \
    X(void, destroy_value, (struct duck_value **)) \
    X(void, free, (void *)) \
    X(int, query, (struct duck_connection *, const char *, struct duck_result *)) \
    X(int, prepare, (struct duck_connection *, const char *, struct duck_statement **)) \
    X(const char *, prepare_error, (struct duck_statement *)) \
    X(int, prepared_statement_type, (struct duck_statement *)) \
    X(int, execute_prepared_streaming, (struct duck_statement *, struct duck_result *)) \
    X(void, destroy_prepare, (struct duck_statement **)) \
    X(const char *, result_error, (struct duck_result *)) \
    X(uint64_t, column_count, (struct duck_result *)) \
    X(const char *, column_name, (struct duck_result *, uint64_t)) \
    X(struct duck_chunk *, fetch_chunk, (struct duck_result)) \
    X(void, destroy_result, (struct duck_result *)) \
    X(struct duck_chunk *, create_data_chunk, (struct duck_type **, uint64_t)) \
    X(uint64_t, data_chunk_get_size, (struct duck_chunk *)) \
    X(void, data_chunk_set_size, (struct duck_chunk *, uint64_t)) \
    X(void, data_chunk_reset, (struct duck_chunk *)) \
    X(struct duck_vector *, data_chunk_get_vector, (struct duck_chunk *, uint64_t)) \
    X(void, destroy_data_chunk, (struct duck_chunk **)) \
    X(uint64_t, vector_size, (void)) \
    X(struct duck_type *, vector_get_column_type, (struct duck_vector *)) \
    X(void *, vector_get_data, (struct duck_vector *)) \
    X(uint64_t *, vector_get_validity, (struct duck_vector *)) \
    X(void, vector_ensure_validity_writable, (struct duck_vector *)) \
    X(void, validity_set_row_invalid, (uint64_t *, uint64_t)) \
    X(void, unsafe_vector_assign_string_element_len, (struct duck_vector *, uint64_t, const char *, uint64_t)) \
    X(struct duck_vector *, list_vector_get_child, (struct duck_vector *)) \
    X(struct duck_vector *, array_vector_get_child, (struct duck_vector *)) \
    X(struct duck_vector *, struct_vector_get_child, (struct duck_vector *, uint64_t)) \
    X(enum duck_type_id, get_type_id, (struct duck_type *)) \
    X(char *, logical_type_get_alias, (struct duck_type *)) \
    X(uint8_t, decimal_scale, (struct duck_type *)) \
    X(enum duck_type_id, decimal_internal_type, (struct duck_type *)) \
    X(enum duck_type_id, enum_internal_type, (struct duck_type *)) \
    X(char *, enum_dictionary_value, (struct duck_type *, uint64_t)) \
    X(uint64_t, array_type_array_size, (struct duck_type *)) \
    X(uint64_t, struct_type_child_count, (struct duck_type *)) \
    X(char *, struct_type_child_name, (struct duck_type *, uint64_t)) \
    X(void, destroy_logical_type, (struct duck_type **)) \
    X(int, appender_create, (struct duck_connection *, const char *, const char *, struct duck_appender **)) \
    X(struct duck_type *, appender_column_type, (struct duck_appender *, uint64_t)) \
    X(int, append_data_chunk, (struct duck_appender *, struct duck_chunk *)) \
    X(int, appender_close, (struct duck_appender *)) \
    X(const char *, appender_error, (struct duck_appender *))

extern struct duck_functions {
#define X(result, name, parameters) result(*name) parameters;
    DUCK_FUNCTIONS(X)
#undef X
} duck;

/* Fills duck. */
[[nodiscard]] struct error *duck_load(struct arena *arena);

/* Read-only, with no extensions and no spilling to disk; without a path, an empty one in memory. */
[[nodiscard]] struct error *duck_open(struct arena *arena, const char *path, int64_t memory_mb,
                                      struct duck_database **database, struct duck_connection **connection);

/* For our own statements. */
[[nodiscard, gnu::format(printf, 3, 4)]] struct error *duck_run(struct arena *arena, struct duck_connection *connection,
                                                                const char *format, ...);

/* DuckDB's words, shortened. */
struct error *duck_error(struct arena *arena, const char *message);

/* Moves a string that DuckDB allocated into the arena. NULL stays NULL. */
char *duck_take_text(struct arena *arena, char *text);

/* A name in '"', or a string in '\''. */
char *duck_quote(struct arena *arena, const char *text, char quote);
