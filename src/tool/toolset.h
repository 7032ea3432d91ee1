/* The functions that some tools have for one caller. A tool may have to ask its server, so the answer comes later. */
#pragma once
#include "tool/tool.h"

struct tool_list {
    LIST(const struct tool *) list;
};

/* Zero it and set the fields above the line. Keep it, and what it points to, until on_ready has run. */
struct toolset {
    struct arena *arena; /* the functions are valid as long as this is */
    const struct tool_runtime *runtime;
    struct tool_list tools;
    const struct caller *caller;
    bool includes_hidden; /* for the owner: also those that function_is_offered refuses */
    bool lacks_approver;  /* leaves out those that need a confirmation */
    const char *wanted;   /* if set, the one name that matters: other functions may be left out */
    void (*on_ready)(void *user);
    void *user;

    struct functions functions;
    struct error *failures; /* each cost only its own tool or function, and names it */
    json *sign_ins;         /* what auth_sign_in gave for tools whose user must sign in first; may be NULL */
    bool may_change;        /* a function has a condition or a limit, which any step may affect */
    json *locked_out;       /* the names of the functions that max_failures has left out; may be NULL */
    struct failure_tally *tally;
    struct toolset_part *parts;
    size_t unfinished_parts;
    struct task task;
};

/* on_ready runs once, later. */
void toolset_open(struct toolset *toolset);

/* The wanted function of an open toolset. */
[[nodiscard]] struct error *toolset_find(const struct toolset *toolset, const struct function **out);

/* The error for a name that is not among the functions, with the nearest one that is. */
struct error *functions_not_found(struct arena *arena, const struct functions *functions, const char *name);
