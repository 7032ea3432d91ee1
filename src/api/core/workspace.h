/*
 * Which workspace a request is for. It begins in the default one, and its credential may move it, once. What another
 * workspace hands out (keys, tokens, cookies, links) ends with "~" and that workspace's id, and is good only there.
 */
#pragma once
#include "api/core/route.h"

const char *workspace_mark(const struct request *request, const char *secret);

/* Also takes the mark off *secret. The error is ERROR_UNAUTHORIZED if the mark names no workspace. */
[[nodiscard]] struct error *workspace_enter_by_mark(struct request *request, const char **secret);

/* Likewise, by the name that people know it by. */
[[nodiscard]] struct error *workspace_enter(struct request *request, const char *handle);

/* For a request that is being freed. */
void workspace_leave(struct request *request);

/* Disconnects the clients of a workspace other than the default one. */
void workspace_send_away(struct api *api);

/* {id, name} */
json *workspace_view(struct arena *arena, const struct workspace_row *workspace);
