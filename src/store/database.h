/* What a database's driver provides. Private to this folder. A connection belongs to one thread at a time. */
#pragma once
#include "store/sql.h"

struct database {
    const struct database_driver *driver;
};

enum database_access { DATABASE_READ, DATABASE_WRITE };

/* Each failing call fails the transaction that it is given. */
struct database_driver {
    struct error *(*open)(struct arena *arena, const char *location, enum database_access access,
                          struct database **out);
    void (*close)(struct database *database);

    /* Reads see one moment of the data. A commit is on disk when it returns. */
    void (*begin)(struct transaction *transaction, enum database_access access);
    void (*commit)(struct transaction *transaction);
    void (*roll_back)(struct database *database);
    void (*run_script)(struct transaction *transaction, const char *statements);

    void *(*start)(struct transaction *transaction, const char *sql, const struct sql_value *values);
    bool (*next)(struct transaction *transaction, void *statement);
    struct sql_value (*column)(void *statement, int column);
    int64_t (*finish)(void *statement); /* returns the count of changed rows */
};

extern const struct database_driver sqlite_driver;

/* Applies, in the order of their names, the files of migrations/ that the database has not had. */
void database_migrate(struct transaction *transaction);
