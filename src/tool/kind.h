/*
 * What a kind of tool implements: the folder NAME here defines NAME_kind in its kind.c. Access, validation, approval,
 * deadlines, redaction and the cap on results live once, in the dispatcher.
 */
#pragma once
#include "tool/tool.h"

/* One call, as a kind sees it. */
struct tool_call {
    struct arena *arena; /* freed when the call ends */
    const struct tool_runtime *runtime;
    const struct function *function;
    const struct caller *caller;
    json *arguments;              /* valid, and with the bound ones in place */
    const json *stated_arguments; /* the same, with the ids of attachments in place of their content */
    struct redactor redactor;     /* the tool's secrets; a kind adds those that it gets while it runs */
    json *trace;                  /* if set, an object in which the kind shows the owner what it sent and got */
    void *state;                  /* the kind's own */
    struct span span;

    /* Optional. What went out and came back, where that is more than the arguments and the result. */
    const json *whole_request, *whole_reply;

    /* Unless a kind sets this, a write that meets ERROR_NETWORK or ERROR_TIMEOUT has an unknown outcome. */
    bool was_never_sent;
    struct tool_exchange exchange;
};

/* A kind's part in opening a toolset. The kind sets the last three. */
struct tool_listing {
    struct arena *arena; /* the toolset's: the functions must stay valid until it is freed */
    const struct tool_runtime *runtime;
    const struct tool *tool;
    const struct caller *caller;
    bool is_patient; /* nobody can go on without the answer, so it is worth the tool's whole timeout */

    struct functions functions;
    struct error *failures; /* why the tool, or one of its functions, is missing */
    bool is_provisional;    /* the server is still being asked, and a patient listing would have waited */
};

struct tool_kind {
    const char *name;
    const char *schema; /* the fields that it adds to those of tool.yaml */

    /* Turns the configuration into functions, with function_compile. */
    struct error *(*compile)(struct compilation *compilation, struct tool *tool);

    /* Optional, for functions that only a server knows. Leads to one tool_listing_finish, at once or later. */
    void (*list)(struct tool_listing *listing);

    /* Optional. Does what can fail without I/O, before the user is asked or the intent is recorded. */
    struct error *(*prepare)(struct tool_call *call);
    /* Leads to one tool_call_finish, at once or later, unless cancel comes first. */
    void (*start)(struct tool_call *call);
    /* After this the kind must not touch the call. */
    void (*cancel)(struct tool_call *call);

    /* Optional. The owner's test of the tool as a whole, such as of its connection. Never offered to a model. */
    const struct function *(*probe)(const struct tool *tool);

    /* For a kind with "allow". The entries there that would choose a function; the first is its own. */
    const json *(*allowed_by)(struct arena *arena, const struct function *function);
};

void tool_listing_finish(struct tool_listing *listing);

/* Takes a result or an error, which must live in the call's arena or longer. */
void tool_call_finish(struct tool_call *call, const json *result, struct error *error);

/* As tool_call_finish, for a reply of this size that is still to be read. If it is large, read runs on a worker. */
void tool_call_finish_reading(struct tool_call *call, size_t bytes,
                              struct error *(*read)(struct tool_call *call, const json **out));

struct function_definition {
    const char *name; /* without the tool's prefix */
    const char *description;
    const json *parameters; /* NULL for none */
    bool is_write;
    bool confirms_by_default;
    const json *config;   /* the owner's description, parameters, bind, confirm and read_only, which win; may be NULL */
    const json *rules;    /* where "if", "success_if", "set" and the like stand, if that is not config */
    const char *name_key; /* optional: the field that a fault of the name points at */
    const void *implementation;
};

/* Errors point into config. advice may be NULL. *out lives in arena, and is for the kind to add to its list. */
[[nodiscard]] struct error *function_compile(struct arena *arena, const struct tool *tool,
                                             const struct function_definition *definition, struct error **advice,
                                             struct function **out);

/* The names that a template may read when it has the function's arguments, as args. */
json *function_template_names(struct arena *arena, const json *parameters, const json *bind);
