/* Which server an operation is sent to. */
#pragma once
#include "net/url.h"
#include "tool/openapi/listing.h"

/*
 * The first that has a whole address, among the operation's servers, else its path's, else the document's.
 * ERROR_NOT_FOUND where there is none. *out lives in the document's arena.
 */
[[nodiscard]] struct error *servers_choose(const struct document *document, const struct listed_operation *operation,
                                           const json *variables, struct url *out);
