/* One workspace's telephone: its trunks, the calls on them, and its queue of outgoing calls. */
#pragma once
#include "call/voice.h"
#include "dialling/trunk.h"
#include "project/project.h"
#include "telephony/process.h"

struct telephone;

/* All are borrowed. */
struct telephone_options {
    const struct tool_runtime *runtime;
    struct project *project;
    struct dialog *dialog;
    struct voice *voice;
    struct sip_process *process; /* with NULL it only closes what other nodes left */
};

struct telephone *telephone_open(const struct telephone_options *options);

/* Leaves the trunks, and hangs up what only rings. Answered calls go on. Do it before the dialog's. Accepts NULL. */
void telephone_drain(struct telephone *telephone);

/* Hangs up, and blocks until every call's end is stored. Accepts NULL. */
void telephone_close(struct telephone *telephone);

/* {sip_address?, trunks: [{name, state, calls, error?, error_at?}]} */
json *telephone_describe(struct arena *arena, const struct telephone *telephone);

/* Why this node cannot dial a queued call through this trunk, or NULL. */
const char *telephone_obstacle(struct arena *arena, const struct telephone *telephone, const char *trunk);

/* on_done runs once, later, with NULL if the trunk's host has answered and taken the credentials. */
void telephone_probe(struct telephone *telephone, const struct trunk *trunk,
                     void (*on_done)(void *user, const char *failure), void *user);
