/* From the tools that a server lists to functions. */
#pragma once
#include "tool/kind.h"
#include "tool/mcp/mirror.h"

/* A function's implementation. */
struct mcp_remote_tool {
    const char *name; /* the server's */
    struct mcp_mirrors mirrors;
};

/* One list, compiled. It outlives its session for as long as a toolset uses it. */
struct mcp_functions {
    struct arena *arena;
    size_t references;
    const char *digest; /* of the server's list */
    struct functions functions;
    struct error *failures;

    const struct tool *tool;
    const json *listed;
    struct json_cursor cursor;
    struct map *remote_names, *names;
    LIST(const char *) stray_settings; /* keys of "functions" that bind or confirm, and name no listed tool */
    size_t failure_count;
};

/* Copies listed, the array of the server's tools. The result has one reference. */
struct mcp_functions *mcp_functions_new(const struct tool *tool, const json *listed, const char *digest);

/* Compiles a few more, so that a long list does not hold up the loop. False once it is complete. */
bool mcp_functions_compile_more(struct mcp_functions *functions);

struct mcp_functions *mcp_functions_ref(struct mcp_functions *functions);

/* Accepts NULL. */
void mcp_functions_unref(void *functions);
