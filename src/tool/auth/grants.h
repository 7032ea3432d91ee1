/*
 * A grant is what one tool holds for one customer, or for the workspace. Jobs on a grant take turns, so a refresh token
 * is spent once however many calls wait, and nothing overwrites a disconnection. A stored grant is in memory only while
 * it has jobs.
 */
#pragma once
#include "store/rows/grant_rows.h"
#include "store/store.h"
#include "tool/auth/oauth.h"

struct grants *grants_new(void);

/* Waits for the refreshes under way to reach the store, and ends other jobs. */
void grants_free(struct grants *grants, struct loop *loop);

/* Whether rotated tokens would outlast this process. */
bool grants_are_durable(const struct tool_runtime *runtime);

/* Changes when that customer connects or disconnects, and now and then when another does. */
unsigned grants_generation(const struct grants *grants, const struct oauth *oauth, const char *customer_id);

/* The tool's latest registration as a client, or NULL. It is kept in memory only, since each grant has a copy. */
json *grants_registration(struct arena *arena, const struct grants *grants, const struct oauth *oauth);
void grants_set_registration(struct grants *grants, const struct oauth *oauth, const json *fields);

struct grant_job;
typedef void grant_step(struct grant_job *job, struct error *error);

/* Has copies of all that it reads, since a refresh must be saved even if its call and its tool are gone. */
struct grant_job {
    struct arena *arena;
    const struct tool_runtime *runtime;
    struct oauth oauth;
    const char *customer_id;
    struct networks allowed_networks;
    struct redactor redactor;
    void *state; /* its maker's own */

    /*
     * Once its turn has come: access_token, refresh_token, renew_at, expires_at, the scope that was asked for, the
     * server that granted them, changed_at, the challenge that calls for a sign-in, and the attempt at one.
     */
    json *record;
    const struct error *earlier_failure; /* what a job that it waited for passed on */

    grant_step *next;
    void *operation; /* the state of the discovery or request that is under way */
    struct fetch *fetch;
    bool spends_token; /* the fetch must not be cut short */

    struct grant *grant;
    struct grant_row row;
    struct store_job store_job;
    bool replaces_account, wants_lock, has_lock;
    struct timer lock_pause;
    TAILQ_ENTRY(grant_job) link;
};

struct grant_job *grant_job_new(const struct tool_runtime *runtime, const struct oauth *oauth, const char *customer_id,
                                const struct networks *allowed_networks);

/* Waits for its turn and reads the record. Each of these runs next once, later. */
void grant_job_start(struct grant_job *job, grant_step *next);
void grant_job_save(struct grant_job *job, grant_step *next);

/*
 * A job must have the grant to itself among all nodes before it spends a token or saves. If it has not, the second
 * waits until it has, and reads the record afresh; it may also stand in place of grant_job_start.
 */
bool grant_job_is_exclusive(const struct grant_job *job);
void grant_job_exclude_others(struct grant_job *job, grant_step *next);

/* Saves a sign-in or a disconnection. That voids earlier links, and tokens under the tool's earlier settings. */
void grant_job_save_account(struct grant_job *job, grant_step *next);

/* Frees the job. The jobs that are waiting now get failure, which may be NULL. */
void grant_job_end(struct grant_job *job, const struct error *failure);
