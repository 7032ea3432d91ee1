/* Language models. The dialog keeps one neutral history, and each API renders it in its own way. */
#pragma once
#include "base/resource.h"
#include "base/signature.h"
#include "net/fetch.h"

struct model {
    const char *name;
    const struct model_api *api;
    const char *id; /* the provider's name for it */
    const char *url, *ca_file, *proxy;
    struct headers headers;
    const json *config;
    const struct redactor *redactor;
    int64_t context_tokens, max_retries, silence_timeout_ms, timeout_ms;
};

extern const struct resource_type model_type;

struct model_tool_call {
    const char *id, *name;
    const char *arguments; /* as the model wrote them, which may not be JSON */
    const json *extra;     /* the provider's own data, such as a signature */
};

enum model_role { MODEL_USER, MODEL_ASSISTANT, MODEL_TOOL };

struct model_message {
    enum model_role role;
    struct slice text;

    LIST(struct model_tool_call) calls;
    const char *model;     /* the name of the model that wrote it: only that one gets reasoning and extra back */
    const json *reasoning; /* opaque, and never shown */

    const char *call_id; /* of a tool's result */
};

struct model_request {
    const char *system;
    LIST(struct model_message) messages;
    LIST(struct signature *) tools;
    bool forbids_calls;
};

struct model_reply {
    struct model_message message; /* on failure, the text that had been given out, and no calls */
    bool is_cut_off;              /* by the model's limit on output */
    int64_t input_tokens, output_tokens, cached_tokens;
};

struct model_listener {
    void (*on_text)(void *user, struct slice text);
    /* Runs once, later, unless the call is cancelled. The reply lives until it returns. */
    void (*on_done)(void *user, const struct model_reply *reply, const struct error *error);
    void *user;
};

struct model_call;

/* request is used only during this call; model is borrowed. Failures are retried while no text has been given out. */
struct model_call *model_call_start(struct fetcher *fetcher, const struct model *model,
                                    const struct model_request *request, const struct model_listener *listener);

/* No callback follows. Accepts NULL. Not for use in this call's own callbacks. */
void model_call_cancel(struct model_call *call);

/* A cautious guess, for fitting the history to the context. */
int64_t model_estimate_tokens(struct slice text);
int64_t model_estimate_tool_tokens(const struct model *model, struct signature *tool);
