/* One HTTP request as a function's call: its credentials, the sending, and the reading of the reply. */
#pragma once
#include "tool/auth.h"

/* Read before the cap applies, so that "result" can pick from a long reply and a cut one stays valid JSON. */
enum { WEB_CALL_MAX_REPLY_BYTES = 8 * 1024 * 1024 };

/* What a tool's functions share. */
struct web_access {
    const char *ca_file;
};

/* Reads the tool's "ca_file". */
[[nodiscard]] struct error *web_access_compile(struct compilation *compilation, const json *config,
                                               struct web_access *out);

struct web_request {
    const struct web_access *access;
    const char *method, *url;
    struct headers headers;
    struct slice body;   /* data is NULL for no body */
    const json *picking; /* NULL, a JSON pointer into the reply, or an object of them */
    bool is_untrusted;   /* a fetched document named the server, and the owner did not */
};

/* A kind's prepare calls this; its start and cancel are then the two below. */
void web_call_prepare(struct tool_call *call, const struct web_request *request);
void web_call_start(struct tool_call *call);
void web_call_cancel(struct tool_call *call);
