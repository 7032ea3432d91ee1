/* Passwords, hashed with Argon2id on a worker. Each function either calls back later, or fails the request. */
#pragma once
#include "api/core/route.h"

enum { PASSWORD_HASH_BYTES = 128 };

/* For a command: it blocks. False if there is no memory for it. */
bool password_hash_now(const char *password, char hash[PASSWORD_HASH_BYTES]);

/* Hashes a password that is being set. pointer is where it stands in the body. */
void password_hash(struct request *request, const char *pointer,
                   void (*on_hashed)(struct request *request, const char *hash));

struct password_guess {
    const char *workspace, *login; /* as they were given, since limits must not tell whether they exist */
    const char *password;
    const char *hash; /* NULL for a user who does not exist; that takes just as long */
    struct error *if_wrong;
};

/* Wrong guesses are limited by login and by address, across all nodes. */
void password_verify(struct request *request, const struct password_guess *guess,
                     void (*on_right)(struct request *request));
