/* Finds a server's dialect and makes the session's connection ready. */
#pragma once
#include "tool/mcp/session.h"

/* Does nothing while one is under way. Leads to mcp_rpcs_release within the tool's timeout. */
void mcp_handshake_start(struct mcp_session *session);
void mcp_handshake_cancel(struct mcp_session *session);

/* The error for a server that has not answered in time, with a hint where the transport may be the wrong one. */
struct error *mcp_handshake_explain_silence(struct arena *arena, const struct mcp_session *session, int64_t waited_ms);

/* Opens the stream on which a server announces changes to its tools, if it has one and that is not open. */
void mcp_watch_changes(struct mcp_session *session);
