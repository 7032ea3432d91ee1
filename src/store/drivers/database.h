/* What a database's driver provides. Private to this folder. A connection belongs to one thread at a time. */
#pragma once
#include "store/sql.h"

struct database {
    const struct database_driver *driver;
    bool is_lost;       /* it can only be closed */
    bool met_deadlock;  /* the transaction was rolled back to let another through, and may run again */
    bool may_have_kept; /* it was lost during a commit, so that transaction must not run again */
    bool met_full_disk; /* since this was last cleared */
    size_t read_bytes;  /* likewise: what was copied out of rows */
};

enum database_access {
    DATABASE_READ,
    DATABASE_WRITE,            /* one at a time, among all processes */
    DATABASE_CONCURRENT_WRITE, /* beside any other, where the database can */
};

struct database_address {
    const char *location; /* a path or a URL */
    const char *node;
    int64_t max_log_bytes; /* SQLite writes its log back at this size; 0 for the default */
};

/* Each failing call fails the transaction that it is given. */
struct database_driver {
    struct error *(*open)(struct arena *arena, const struct database_address *address, enum database_access access,
                          struct database **out);
    void (*close)(struct database *database);

    /* Reads see one moment of the data. A commit is on disk when it returns. */
    void (*begin)(struct transaction *transaction, enum database_access access);
    void (*commit)(struct transaction *transaction);
    void (*roll_back)(struct database *database);
    void (*run_script)(struct transaction *transaction, const char *statements);

    void (*send)(struct transaction *transaction, const struct error *if_unchanged, const char *sql,
                 const struct sql_value *values);
    void *(*start)(struct transaction *transaction, const char *sql, const struct sql_value *values);
    bool (*next)(struct transaction *transaction, void *statement);
    struct sql_value (*column)(void *statement, int column);
    int64_t (*finish)(void *statement); /* returns the count of changed rows */
};

extern const struct database_driver sqlite_driver, postgres_store_driver;

/* Leaves no copy of what was deleted in the write-ahead log. Call it after each commit. */
void sqlite_clear_log(struct database *database, bool has_erased);

/* The free pages inside the file. */
int64_t sqlite_reusable_bytes(struct database *database);

/* Applies, in the order of their names, the files of migrations/ that the database has not had: all, or only those
 * named. */
void database_migrate(struct transaction *transaction, const struct sql_names *only);
struct sql_names database_migrations(struct transaction *transaction);
bool database_has_store(struct transaction *transaction);
