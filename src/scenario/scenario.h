/* The resource type "scenarios": a JAICP project as a responder. */
#pragma once
#include "conversation/handover/responder.h"
#include "model/model.h"
#include "scenario/runner/runner.h"
#include "tool/tool_list.h"

struct scenario {
    struct responder responder;
    const char *prefix; /* of its files' names: "pizzeria/", or "" */
    struct loaded_project project;
    struct runner *runner;
    const json *aliases;
    struct tool_list tools;
    const struct model *model; /* may be NULL */
    const struct redactor *redactor;
};

extern const struct resource_type scenario_type;
extern const struct responder_class scenario_class;

/* Of the names of the files in the folder at this path. */
const char *scenario_prefix(struct arena *arena, const char *path);

/* The agent or scenario that switchTo means by this id. */
const char *scenario_target(const struct scenario *scenario, const char *id);

#define EVENT_SCENARIO_FAILED "scenario.failed"
#define EVENT_SCENARIO_LOGGED "scenario.logged"

/* Tells the owner, and no guest, what went wrong. */
void scenario_log_failure(struct turn *turn, const struct scenario *scenario, const char *message);
