#include "model/picture_upload.h"

#include "base/percent.h"
#include "base/token.h"
#include "model/api.h"
#include "net/form.h"

#include <string.h>

enum { MAX_REPLY_BYTES = 65536 };

static struct model_picture *next_picture(const struct picture_upload *upload)
{
    LIST_EACH (message, upload->request->messages)
        LIST_EACH (picture, message->pictures)
            if (!picture->stored_id)
                return picture;
    return NULL;
}

bool picture_upload_is_done(const struct picture_upload *upload)
{
    return !next_picture(upload);
}

static struct fetch_request request_to(const struct picture_upload *upload, const char *stored_id)
{
    const struct model *model = upload->model;
    const char *path = strstr(model->url, model->preset->api->path);
    struct buffer url = {.arena = upload->arena};
    buffer_add(&url, (struct slice){model->url, path ? (size_t)(path - model->url) : strlen(model->url)});
    buffer_add_text(&url, "/files");
    if (stored_id) {
        buffer_add_byte(&url, '/');
        percent_encode(&url, slice_of(stored_id));
        buffer_add_text(&url, "/delete");
    }
    struct fetch_request request = {.method = "POST",
                                    .url = buffer_text(&url),
                                    .body = slice_of(""),
                                    .trust = GATE_CONFIGURED,
                                    .ca_file = model->ca_file,
                                    .proxy = model->proxy,
                                    .max_bytes = MAX_REPLY_BYTES};
    LIST_EACH (header, upload->headers.list)
        headers_add(upload->arena, &request.headers, header->name, header->value);
    headers_set(upload->arena, &request.headers, "Accept", "application/json");
    return request;
}

static void on_stored(void *data, const struct fetch_response *response, const struct error *error)
{
    struct picture_upload *upload = data;
    upload->fetch = NULL;
    const json *reply = error || !fetch_succeeded(response) ? NULL : json_parse_or_null(upload->arena, response->body);
    const char *id = next_picture(upload)->stored_id = json_get_text(reply, "id");
    if (id && next_picture(upload))
        picture_upload_start(upload, upload->headers);
    else
        upload->on_done(upload->user, response->status);
}

void picture_upload_start(struct picture_upload *upload, struct headers headers)
{
    struct arena *scratch = arena_new();
    const char *boundary = token_new_secret(scratch, "beseda");
    struct form_part file = {.name = "file", .filename = "picture.jpg", .media_type = "image/jpeg"};
    base64_decode(scratch, slice_of(next_picture(upload)->jpeg), BASE64_STANDARD, &file.bytes);
    struct buffer body = {.arena = scratch};
    form_add_part(&body, boundary, &(struct form_part){.name = "purpose", .bytes = slice_of("general")});
    form_add_part(&body, boundary, &file);
    form_end_parts(&body, boundary);
    upload->headers = headers;
    struct fetch_request request = request_to(upload, NULL);
    headers_set(upload->arena, &request.headers, "Content-Type",
                text_format(upload->arena, "multipart/form-data; boundary=%s", boundary));
    request.body = buffer_slice(&body);
    request.on_done = on_stored;
    request.user = upload;
    upload->fetch = fetch_start(upload->fetcher, &request);
    arena_free(scratch);
}

void picture_upload_close(struct picture_upload *upload)
{
    if (!upload->request)
        return;
    fetch_cancel(upload->fetch);
    LIST_EACH (message, upload->request->messages) {
        LIST_EACH (picture, message->pictures) {
            if (!picture->stored_id)
                continue;
            struct fetch_request deletion = request_to(upload, picture->stored_id);
            fetch_and_forget(upload->fetcher, &deletion);
        }
    }
}
