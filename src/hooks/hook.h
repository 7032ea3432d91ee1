/* Hooks: a webhook or a function's call, for an event of a conversation. */
#pragma once
#include "conversation/functions/function_ref.h"
#include "conversation/turn.h"

struct hook {
    const char *name, *event;
    const struct expression *condition;
    const json *agents;

    const char *url, *ca_file; /* url is NULL where it calls a function */
    struct slice signing_key;
    struct headers headers;
    int64_t timeout_ms;
    const struct redactor *redactor;

    struct function_ref function;
};

extern const struct resource_type hook_type;

/* Whether it is for this event and this agent. Its condition is left to the caller. */
bool hook_listens_to(const struct hook *hook, const struct turn *turn, const struct event *event);
