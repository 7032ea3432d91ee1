/* From a document to the functions of a tool. */
#pragma once
#include "tool/openapi/document.h"
#include "tool/tool.h"

/* An operation with a fault becomes advice, unless none is left. Errors may live in the document's arena. */
[[nodiscard]] struct error *import_operations(struct compilation *compilation, struct tool *tool,
                                              struct document *document);
