/* A workspace's knowledge tools at work: it keeps their documents indexed, and their indexes in memory. */
#pragma once
#include "store/rows/documents.h"
#include "tool/tool.h"

/* Both are borrowed. It costs no thread or model until a project has such a tool. */
struct knowledge *knowledge_start(const struct tool_runtime *runtime, const struct catalog_source *catalogs);

/* Blocks. Unfinished documents go on from where they were at the next start. Accepts NULL. */
void knowledge_stop(struct knowledge *knowledge);

/* Call it at the start, and after each change of the project. */
void knowledge_follow_project(struct knowledge *knowledge);

/* For commands: blocks until every document can be searched or has failed, which the log tells. */
void knowledge_catch_up(struct knowledge *knowledge);

bool knowledge_is_tool(const struct tool *tool);

/* A document counts as ready only once this node's searches find it. */
const char *knowledge_status(const struct knowledge *knowledge, const struct document_row *row);

/* False for the rows that stand for no text of the owner's, such as a redirect. */
bool knowledge_shows(const struct document_row *row);

/*
 * For a knowledge tool's search function, its twin that takes a user's message as the query, and gives only the
 * passages that bear on it. NULL for any other function.
 */
const struct function *knowledge_lookup_of(const struct function *function);
