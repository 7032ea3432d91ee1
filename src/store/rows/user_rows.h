/* The people who sign in to a workspace, the sessions that they have ended, and the attempts at their passwords. */
#pragma once
#include "store/sql.h"

struct user_row {
    const char *id, *login, *name, *role, *password_hash;
    int64_t created_at;
};

struct user_rows {
    LIST(struct user_row) list;
    LIST(const char *) ended_sessions;
};

struct user_rows user_rows_list(struct transaction *transaction);
void user_rows_put(struct transaction *transaction, const struct user_row *row);
void user_rows_remove(struct transaction *transaction, const char *id);
void user_rows_end_session(struct transaction *transaction, const char *id, int64_t expires_at, int64_t now_ms);

/* So many attempts at once, and then one in each interval. */
struct attempt_limit {
    const char *subject;
    int64_t burst, interval_ms;
};

/* Counts an attempt against every limit and returns 0, or counts nothing and returns how long to wait. */
int64_t password_attempt_take(struct transaction *transaction, const struct attempt_limit *limits, size_t count,
                              int64_t now_ms);
void password_attempt_give_back(struct transaction *transaction, const struct attempt_limit *limit);

/* Notes that a subject has had the right password, and keeps that until the given time. */
void password_success_note(struct transaction *transaction, const char *subject, int64_t until_ms);
bool password_success_is_noted(struct transaction *transaction, const char *subject, int64_t now_ms);
