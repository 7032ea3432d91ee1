/*
 * Keeps one app running for each workspace that the store lists beside the default one. Opening and closing an app run
 * the loop, so they happen here, outside any callback, while the others go on serving.
 */
#pragma once
#include "cli/app.h"

struct workspaces;

/* Reads the list, so that no key of theirs is called unknown. Opens none yet. *out is set even on failure. */
[[nodiscard]] struct error *workspaces_new(struct app *home, struct workspaces **out);

struct workspace_directory *workspaces_directory(struct workspaces *workspaces);

/* Opens and closes them as the store now says. One that cannot be opened is logged, and tried again later. */
void workspaces_catch_up(struct workspaces *workspaces);

/* Runs the loop, and catches up after each change, until workspaces_stop_following. */
void workspaces_follow(struct workspaces *workspaces);
void workspaces_stop_following(struct workspaces *workspaces);

/* Before any is drained, so that every call has the whole grace for its goodbye, and no turn has more. */
void workspaces_stop_within(struct workspaces *workspaces, int64_t grace_ms);

/* As app_drain for each, all by this time of the loop's clock. */
void workspaces_drain(struct workspaces *workspaces, int64_t deadline_ms);

/* Closes them all. Accepts NULL. */
void workspaces_free(struct workspaces *workspaces);
