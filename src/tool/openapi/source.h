/* Where a tool's document comes from: a file, the configuration itself, or an address. */
#pragma once
#include "base/resource.h"
#include "tool/openapi/document.h"

/* Sets the document's name, and its text or its root. */
[[nodiscard]] struct error *source_read(struct compilation *compilation, const json *config, struct document *document);
