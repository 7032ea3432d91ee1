/* Where a tool's document comes from: a file, the configuration itself, or an address. */
#pragma once
#include "base/resource.h"
#include "tool/openapi/document.h"

/* Sets the document's name, and its text or its root. One at an address is fetched, unless its pinned copy is due. */
[[nodiscard]] struct error *source_read(struct compilation *compilation, const json *config, const char *ca_file,
                                        struct document *document);

/* Whether the tool sends any, which a fetched document must then not steer. */
bool source_has_credentials(const json *config);

/* Once it has been imported: keeps a fetched document with the tool, unless it would move the tool's secrets. */
[[nodiscard]] struct error *source_pin(struct compilation *compilation, const json *config,
                                       const struct document *document);
