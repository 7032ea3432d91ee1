/* The settings of an outbound connection that models and tools share. */
#pragma once
#include "base/resource.h"
#include "net/headers.h"
#include "net/url.h"

/* Parses an address that the owner configured, and notes its origin as a destination of the resource's secrets. */
[[nodiscard]] struct error *outbound_compile_url(struct compilation *compilation, const char *text, struct url *out);

/* The local path of the file that config's "ca_file" names, or NULL. */
[[nodiscard]] struct error *outbound_compile_ca_file(struct compilation *compilation, const json *config,
                                                     const char **out);

/* Checks an object of names and values, and sets each in headers. */
[[nodiscard]] struct error *outbound_compile_headers(struct arena *arena, const json *object, struct headers *headers);
