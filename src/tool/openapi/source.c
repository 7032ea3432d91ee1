#include "tool/openapi/source.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/token.h"
#include "net/fetch.h"
#include "net/url.h"
#include "store/rows/blobs.h"

#include <string.h>

enum { DOWNLOAD_TIMEOUT_MS = 30 * SECOND_MS };

struct download {
    struct document *document;
    struct error *error;
    bool is_done;
};

static void on_downloaded(void *data, const struct fetch_response *response, const struct error *error)
{
    struct download *download = data;
    struct arena *arena = download->document->arena;
    download->is_done = true;
    download->error = error_copy(arena, error);
    if (!error && !fetch_succeeded(response))
        download->error = error_new(
            arena, ERROR_INVALID, "the server answered HTTP %d%s", response->status,
            response->status == 401 || response->status == 403 ? "; no credentials are sent for it, so upload it" : "");
    else if (!error)
        download->document->text = (struct slice){slice_copy(arena, response->body), response->body.length};
}

/* Compiling has a thread of its own, which waits on a loop of its own. */
static struct error *download_document(struct document *document, const char *ca_file,
                                       const struct networks *confinement)
{
    struct loop *loop = loop_new();
    struct fetcher *fetcher = fetcher_new(loop);
    fetcher_confine(fetcher, confinement);
    struct download download = {document};
    fetch_start(fetcher, &(struct fetch_request){.method = "GET",
                                                 .url = document->url,
                                                 .trust = GATE_CONFIGURED,
                                                 .ca_file = ca_file,
                                                 .follows_redirects = true,
                                                 .accepts_compression = true,
                                                 .timeout_ms = DOWNLOAD_TIMEOUT_MS,
                                                 .max_bytes = DOCUMENT_MAX_BYTES,
                                                 .on_done = on_downloaded,
                                                 .user = &download});
    loop_run_until(loop, &download.is_done);
    fetcher_free(fetcher);
    loop_free(loop);
    if (download.error)
        download.error->code = ERROR_INVALID;
    return error_prefix(document->arena, download.error, "cannot fetch the document");
}

struct error *source_read(struct compilation *compilation, const json *config, const char *ca_file,
                          struct document *document)
{
    struct arena *arena = document->arena;
    const json *spec = json_get(config, "spec");
    const char *text = json_text(spec);
    document->name = "the document";
    if (!text) {
        document->root = spec;
        return NULL;
    }
    if (config_is_pasted(text)) {
        document->text = json_slice(spec);
        return NULL;
    }
    if (!strstr(text, "://")) {
        const struct project_file *file;
        struct error *error = compilation->require(compilation, "files", document->name = text, (const void **)&file);
        return error ? error : file_read(arena, file->path, DOCUMENT_MAX_BYTES, &document->text);
    }
    struct url url;
    struct error *error = url_parse(arena, text, &url);
    if (error)
        return error;
    document->url = url.text;
    const char *digest = json_get_text(compilation->pin.earlier, "digest");
    if (compilation->pin.is_due && digest)
        return file_read(arena, blob_path(arena, compilation->pin.folder, digest), DOCUMENT_MAX_BYTES, &document->text);
    return download_document(document, ca_file, compilation->confinement);
}

bool source_has_credentials(const json *config)
{
    const json *auth = json_get(config, "auth");
    return auth && (json_count(auth) > 1 || !text_equal(json_get_text(auth, "type"), "none"));
}

/* A project file enters its secrets afresh each time, so their own seal would not notice the move. */
static struct error *check_servers(const struct compilation *compilation, const json *config, const json *pin)
{
    const json *earlier = compilation->pin.earlier;
    if (!source_has_credentials(config) || json_get(config, "base_url") ||
        !json_equal(json_get(earlier, "chosen_by"), json_get(pin, "chosen_by")))
        return NULL;
    JSON_EACH (origin, compilation->destinations)
        if (!json_has_text(json_get(earlier, "origins"), json_text(origin.value)))
            return error_new(compilation->arena, ERROR_INVALID,
                             "the document now names the server %s, which this tool's credentials have not gone to; "
                             "if they should, set base_url to it",
                             json_text(origin.value));
    return NULL;
}

static struct error *keep_text(const char *folder, const struct document *document)
{
    struct blob_writer *writer;
    struct error *error = blob_begin(document->arena, folder, &writer);
    return error || (error = blob_add(writer, document->text)) ? error : blob_finish(writer, &(struct blob){0});
}

struct error *source_pin(struct compilation *compilation, const json *config, const struct document *document)
{
    struct arena *arena = compilation->arena;
    if (!document->url || compilation->pin.is_due)
        return NULL;
    json *pin = json_new_object(arena), *chosen_by = json_set_array(arena, pin, "chosen_by");
    json_push(arena, chosen_by, json_get(config, "spec"));
    json_push(arena, chosen_by, json_get(config, "server_variables"));
    json_set(arena, pin, "origins", json_clone(arena, compilation->destinations));
    struct error *error = check_servers(compilation, config, pin);
    if (error || (compilation->pin.folder && (error = keep_text(compilation->pin.folder, document))))
        return error;
    /* A trial keeps nothing, but can tell whether the document has changed. */
    json_set_text(arena, pin, "digest", token_sha256(arena, document->text));
    compilation->pin.kept = pin;
    return NULL;
}
