#include "api/accounts/password.h"

#include "api/core/access.h"
#include "base/clock.h"
#include "store/rows/user_rows.h"

#include <assert.h>
#include <sodium.h>
#include <stdlib.h>
#include <string.h>
#include <utf8proc.h>

enum { MAX_WAITING = 32, KNOWN_ADDRESS_DAYS = 90 };

/*
 * One address alone never uses up a login's allowance. Many can, so an address from which the user has signed in is
 * not held to it, and nobody can lock them out there.
 */
enum limit { LOGIN_FROM_ADDRESS, ADDRESS, LOGIN, LIMIT_COUNT };
static const struct attempt_limit allowances[LIMIT_COUNT] = {
    [LOGIN_FROM_ADDRESS] = {.burst = 5, .interval_ms = MINUTE_MS},
    [LOGIN] = {.burst = 50, .interval_ms = MINUTE_MS / 2},
    [ADDRESS] = {.burst = 30, .interval_ms = MINUTE_MS / 6},
};

struct hashing {
    struct work work;
    struct request *request;
    struct password_guess guess; /* for a new password, only that */
    char hash[PASSWORD_HASH_BYTES];
    bool has_succeeded;

    struct attempt_limit limits[LIMIT_COUNT];
    size_t limit_count; /* of those that apply */
    int64_t wait_ms;
    struct store_job job;
    void (*on_hashed)(struct request *request, const char *hash);
    void (*on_right)(struct request *request);
};

/* Keyboards differ in how they spell a letter such as й, so the password is normalised. */
static bool compare_or_hash(const char *typed, const char *known_hash, char *new_hash)
{
    static_assert(PASSWORD_HASH_BYTES == crypto_pwhash_STRBYTES, "libsodium fills that many");
    char *password = (char *)utf8proc_NFKC((const utf8proc_uint8_t *)typed);
    size_t length = strlen(password);
    bool has_succeeded = known_hash ? !crypto_pwhash_str_verify(known_hash, password, length)
                                    : !crypto_pwhash_str(new_hash, password, length, crypto_pwhash_OPSLIMIT_INTERACTIVE,
                                                         crypto_pwhash_MEMLIMIT_INTERACTIVE);
    sodium_memzero(password, length);
    free(password);
    return has_succeeded;
}

bool password_hash_now(const char *password, char hash[PASSWORD_HASH_BYTES])
{
    return compare_or_hash(password, NULL, hash);
}

static void compute(struct work *work, [[maybe_unused]] void **thread_state)
{
    struct hashing *hashing = CONTAINER_OF(work, struct hashing, work);
    hashing->has_succeeded = compare_or_hash(hashing->guess.password, hashing->guess.hash, hashing->hash);
}

static void submit(struct hashing *hashing, void (*done)(struct work *work))
{
    struct request *request = hashing->request;
    struct workers *workers = request->api->home->password_workers;
    hashing->work = (struct work){.run = compute, .done = done};
    if (workers_pending(workers) < MAX_WAITING)
        workers_submit(workers, &hashing->work);
    else
        request_fail(request, error_new(request->arena, ERROR_UNAVAILABLE, "too many are signing in; try again"));
}

static void on_computed(struct work *work)
{
    struct hashing *hashing = CONTAINER_OF(work, struct hashing, work);
    struct request *request = hashing->request;
    if (hashing->has_succeeded)
        hashing->on_hashed(request, hashing->hash);
    else
        request_fail(request, error_new(request->arena, ERROR_UNAVAILABLE, "there is no memory to hash a password"));
}

void password_hash(struct request *request, const char *pointer,
                   void (*on_hashed)(struct request *request, const char *hash))
{
    struct hashing *hashing = ARENA_NEW(request->arena, struct hashing);
    *hashing = (struct hashing){
        .request = request, .guess.password = json_text(json_pointer(request->body, pointer)), .on_hashed = on_hashed};
    submit(hashing, on_computed);
}

static void write_attempts(struct hashing *hashing, void (*run)(struct transaction *transaction, void *hashing),
                           void (*done)(void *hashing, struct error *error))
{
    hashing->job = (struct store_job){.arena = hashing->request->arena, .run = run, .done = done, .user = hashing};
    store_write(hashing->request->api->home->options.runtime->store, &hashing->job);
}

static void give_back(struct transaction *transaction, void *data)
{
    struct hashing *hashing = data;
    for (size_t i = 0; i < hashing->limit_count; i++)
        password_attempt_give_back(transaction, &hashing->limits[i]);
    password_success_note(transaction, hashing->limits[LOGIN_FROM_ADDRESS].subject,
                          clock_now_ms() + ((int64_t)KNOWN_ADDRESS_DAYS * DAY_MS));
}

static void on_given_back(void *data, struct error *error)
{
    struct hashing *hashing = data;
    if (error)
        request_fail(hashing->request, error);
    else
        hashing->on_right(hashing->request);
}

static void on_compared(struct work *work)
{
    struct hashing *hashing = CONTAINER_OF(work, struct hashing, work);
    if (hashing->guess.hash && hashing->has_succeeded)
        write_attempts(hashing, give_back, on_given_back);
    else
        request_fail(hashing->request, hashing->guess.if_wrong);
}

/* Before the hash is computed, so that guesses sent all at once are counted too. */
static void take_attempt(struct transaction *transaction, void *data)
{
    struct hashing *hashing = data;
    bool is_known = password_success_is_noted(transaction, hashing->limits[LOGIN_FROM_ADDRESS].subject, clock_now_ms());
    hashing->limit_count = is_known ? LOGIN : LIMIT_COUNT;
    hashing->wait_ms = password_attempt_take(transaction, hashing->limits, hashing->limit_count, clock_now_ms());
}

static void on_attempt_taken(void *data, struct error *error)
{
    struct hashing *hashing = data;
    if (!error && hashing->wait_ms)
        error = access_ask_to_wait(hashing->request, hashing->wait_ms, "there were too many wrong passwords");
    if (error)
        request_fail(hashing->request, error);
    else
        submit(hashing, on_compared);
}

void password_verify(struct request *request, const struct password_guess *guess,
                     void (*on_right)(struct request *request))
{
    struct arena *arena = request->arena;
    struct address address = access_subscriber(request);
    const char *from = address_format(arena, &address);
    const char *subjects[LIMIT_COUNT] = {[LOGIN_FROM_ADDRESS] =
                                             text_format(arena, "%s\n%s\n%s", from, guess->workspace, guess->login),
                                         [LOGIN] = text_format(arena, "\n%s\n%s", guess->workspace, guess->login),
                                         [ADDRESS] = from};
    struct hashing *hashing = ARENA_NEW(arena, struct hashing);
    *hashing = (struct hashing){.request = request, .guess = *guess, .on_right = on_right};
    for (size_t i = 0; i < LIMIT_COUNT; i++) {
        hashing->limits[i] = allowances[i];
        /* Only a digest is stored: people type their password into the field for the login. */
        hashing->limits[i].subject =
            vault_sign(arena, request->api->home->options.runtime->vault, "password attempt", slice_of(subjects[i]));
    }
    write_attempts(hashing, take_attempt, on_attempt_taken);
}
