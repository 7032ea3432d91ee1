#include "tool/openapi/source.h"

#include "base/file.h"

#include <string.h>

struct error *source_read(struct compilation *compilation, const json *config, struct document *document)
{
    struct arena *arena = document->arena;
    const json *spec = json_get(config, "spec");
    const char *text = json_text(spec);
    document->name = "the document";
    if (!text) {
        document->root = spec;
        return NULL;
    }
    if (strchr(text, '\n')) {
        document->text = json_slice(spec);
        return NULL;
    }
    const struct project_file *file;
    struct error *error = compilation->require(compilation, "files", document->name = text, (const void **)&file);
    return error ? error : file_read(arena, file->path, DOCUMENT_MAX_BYTES, &document->text);
}
