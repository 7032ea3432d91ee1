/* A tool's OAuth settings. */
#pragma once
#include "tool/tool.h"

enum oauth_grant { OAUTH_CLIENT_CREDENTIALS, OAUTH_AUTHORIZATION_CODE, OAUTH_GIVEN_TOKEN };

struct oauth {
    const char *tool_name;
    enum oauth_grant grant;
    bool is_per_customer;
    bool is_for_mcp;

    /* Tokens are filed under this digest, so a tool with other destinations or another client finds none. */
    const char *binding;

    /*
     * The text fields of "auth" without their outer spaces, and "parameters". Also "scope", "ca_file", "server_url"
     * (whose metadata discovery asks for) and "destinations" (an object whose keys are the origins that the owner
     * named).
     */
    const json *settings;
};

/* Errors point into the tool's "auth". */
[[nodiscard]] struct error *oauth_compile(struct compilation *compilation, const struct tool *tool,
                                          const struct oauth **out);

/* NULL unless the tool's auth is of the type oauth. */
const struct oauth *oauth_of(const struct tool *tool);

/* A copy that shares nothing. */
struct oauth oauth_clone(struct arena *arena, const struct oauth *oauth);

const char *oauth_setting(const struct oauth *oauth, const char *name);

/* Whose tokens serve this caller: "" for the workspace's, or NULL where a customer is needed and there is none. */
const char *oauth_customer(const struct oauth *oauth, const struct caller *caller);

bool oauth_names_origin_of(struct arena *arena, const struct oauth *oauth, const char *url);
