/* Providers: which API each speaks, and what it demands beyond that API's own rules. */
#pragma once
#include "base/error.h"

enum schema_dialect {
    DIALECT_FULL,     /* all of JSON Schema, below a plain object at the root */
    DIALECT_OPENAPI,  /* the subset of OpenAPI 3.0 that Gemini takes */
    DIALECT_SKELETON, /* types, descriptions, properties and enums of text */
};

struct preset {
    const char *name;
    const struct model_api *api;
    const char *base_url;                /* NULL where the owner must give it */
    const char *key_header, *key_scheme; /* "Authorization" and "Bearer " by default */
    const char *token_url;               /* if set, api_key is exchanged there for a short-lived token */
    const char *claude_prefix;           /* of the models that are Anthropic's, and are cached only if asked */
    enum schema_dialect dialect;
    int64_t context_tokens; /* where a longer request is cut with no error */

    bool needs_plain_keys;     /* property names of [A-Za-z0-9_.-]{1,64} */
    bool needs_leading_letter; /* in a function's name */
    bool needs_signature;      /* on a call, even one that another model made */
    bool needs_reasoning;      /* on every message of the assistant, likewise */
    bool refuses_reasoning;
    bool lacks_tool_choice;
    bool has_responses;          /* the Responses API may stand beside its Chat Completions */
    bool has_tools_after_prompt; /* as the chat templates of open models put them */
    bool has_folder_in_model;    /* gpt://FOLDER/MODEL */
};

[[nodiscard]] struct error *preset_find(struct arena *arena, const char *name, const struct preset **out);
