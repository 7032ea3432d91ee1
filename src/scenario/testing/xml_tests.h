/* JAICP's XML tests. They run on the scripts alone: no conversation is stored, and no model or tool is called. */
#pragma once
#include "scenario/scenario.h"

struct xml_tests {
    const struct catalog *catalog;
    const struct tool_runtime *runtime;
    bool allows_real_http; /* to tests that say integration="true" */

    /* Once for each case, and for a file that cannot be read. failure is NULL, or has its file and line. */
    void (*report)(void *user, const char *name, const struct error *failure);
    void *user;
};

/* Runs the files in test/ of every scenario, as its chatbot.yaml includes them. Blocks. */
void xml_tests_run(const struct xml_tests *tests);
