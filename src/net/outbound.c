#include "net/outbound.h"

#include "base/file.h"
#include "net/gate.h"

#include <string.h>

struct error *outbound_compile_url(struct compilation *compilation, const char *text, struct url *out)
{
    struct error *error = url_parse(compilation->arena, text, out);
    if (error)
        return error;
    compilation_add_destination(compilation, out->origin);
    struct address address;
    const char *refusal = address_parse(out->host, &address) ? gate_refusal(&address, GATE_CONFIGURED, NULL) : NULL;
    return refusal ? error_new(compilation->arena, ERROR_INVALID, "%s", refusal) : NULL;
}

struct error *outbound_compile_ca_file(struct compilation *compilation, const json *config, const char **out)
{
    enum { MAX_BUNDLE_BYTES = 4 * 1024 * 1024 };
    const char *name = json_get_text(config, "ca_file");
    *out = NULL;
    if (!name)
        return NULL;
    const struct project_file *file;
    struct slice text;
    struct arena *scratch = arena_new();
    struct error *error = compilation->require(compilation, "files", name, (const void **)&file);
    if (!error) {
        *out = file->path;
        error = error_copy(compilation->arena, file_read(scratch, file->path, MAX_BUNDLE_BYTES, &text));
    }
    if (!error && !strstr(text.data, "CERTIFICATE-----"))
        error = error_new(compilation->arena, ERROR_INVALID,
                          "holds no certificate in PEM form; convert one with \"openssl x509 -inform der -in FILE\"");
    arena_free(scratch);
    return error_at(compilation->arena, error, "ca_file");
}

struct error *outbound_compile_headers(struct arena *arena, const json *object, struct headers *headers)
{
    struct error *errors = NULL;
    JSON_EACH (header, object) {
        struct slice value = slice_trim(json_slice(header.value));
        struct error *error = header_check_name(arena, header.key);
        error_append(&errors, error_at(arena, error ? error : header_check_value(arena, value), header.key));
        headers_set(arena, headers, header.key, slice_copy(arena, value));
    }
    return errors;
}
