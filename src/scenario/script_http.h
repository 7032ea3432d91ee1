/* A script's $http request. Its address is untrusted: it must be public, or in the owner's allowed networks. */
#pragma once
#include "base/json.h"
#include "net/fetch.h"

enum { SCRIPT_HTTP_MAX_REPLY_BYTES = 8 * 1024 * 1024 };

/* Zero it and set the fields above the line. */
struct script_http {
    struct arena *arena;
    struct fetcher *fetcher;
    const struct networks *allowed_networks;
    const struct redactor *redactor;
    void (*on_done)(void *user, const json *answer); /* once, perhaps at once. script/js/host.js has the shapes */
    void *user;
    bool mocks_writes; /* in a dialog test */

    struct fetch *fetch;
    bool is_write;
};

bool script_http_is_write(const json *written);

/* written must last as long as the arena. */
void script_http_start(struct script_http *http, const json *written);

/* Ends a read with an error. A write runs on. */
void script_http_interrupt(struct script_http *http);

/* The answer to a request that got no reply. */
json *script_http_failure(struct arena *arena, const char *message);
