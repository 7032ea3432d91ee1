/* A function that the configuration calls by itself, with no model: before_start, a form's submit, a hook's call. */
#pragma once
#include "tool/toolset.h"

struct function_ref {
    const char *name;                /* NULL if there is none */
    struct tool_list tools;          /* where to look for it */
    const struct function *function; /* NULL if only a server knows it */
    const struct json_template *arguments;
};

/* text is FUNCTION or TOOL.FUNCTION, of any of the project's tools; or NULL. own_tools, which may be NULL, win. */
[[nodiscard]] struct error *function_ref_compile(struct compilation *compilation, const char *text,
                                                 const struct tool_list *own_tools, struct function_ref *out);

/* Reads config's "call" and "with", and checks the one against the other. */
[[nodiscard]] struct error *function_ref_compile_call(struct compilation *compilation, const json *config,
                                                      const json *names, const struct tool_list *own_tools,
                                                      struct function_ref *out);

/* Set on_ready and user, then open it. */
struct toolset function_ref_toolset(struct arena *arena, const struct function_ref *ref,
                                    const struct tool_runtime *runtime, const struct caller *caller);

/* Those of the values that the function has a parameter for. */
json *function_pick_arguments(struct arena *arena, const struct function *function, const json *values);

/* Refuses names that it has no parameter for, and asks for those that it requires. with may be NULL. */
[[nodiscard]] struct error *function_check_arguments(struct arena *arena, const struct function *function,
                                                     const json *with);
