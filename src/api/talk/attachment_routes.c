/* Files: uploading one for a message, and downloading a message's. */
#include "api/core/guest_limits.h"
#include "base/clock.h"
#include "base/embed.h"
#include "base/percent.h"
#include "base/token.h"
#include "conversation/attachments/attachment.h"
#include "conversation/guests/admission.h"
#include "conversation/settings.h"
#include "store/rows/attachments.h"

#include <strings.h>

EMBED(attachment_schemas, "api/talk/attachment_routes.yaml");

enum { MAX_WAITING_UPLOADS = 3 * ATTACHMENTS_PER_MESSAGE };

struct transfer_job {
    struct store_job job;
    struct file_identity identity;
    struct attachment_row row;
};

static struct error *check_upload(struct request *request, size_t size)
{
    const char *type = request_header(request, "Content-Type");
    if (type && !strncasecmp(type, "multipart/", sizeof "multipart/" - 1))
        return error_new(request->arena, ERROR_INVALID,
                         "send the file itself as the body, as curl --data-binary does, and not a multipart form");
    struct error *error = settings_check_attachment(request->arena, settings_of(&request->snapshot->catalog), size,
                                                    request_is_from_guest(request));
    return error ? error
                 : admission_check_upload(request->arena, request->api->options.dialog, guest_limits_address(request));
}

/* So that a file that will be refused need not be sent first. */
static void begin_upload(struct request *request)
{
    const char *length = request_header(request, "Content-Length");
    int64_t size = 0;
    request->exchange->max_body_bytes = ATTACHMENT_MAX_BYTES;
    struct error *error = check_upload(request, length && text_to_integer(length, &size) ? size : 1);
    if (error)
        request_fail(request, error);
}

static void write_upload(struct transaction *transaction, void *data)
{
    const struct transfer_job *upload = ((struct request *)data)->state;
    struct conversation_row conversation = {0};
    conversations_get(transaction, upload->row.conversation, &conversation);
    if (conversation.is_ended)
        transaction_fail(transaction, error_new(transaction->arena, ERROR_CONVERSATION_ENDED,
                                                "the conversation has ended; start a new one"));
    uploads_add(transaction, &upload->row, MAX_WAITING_UPLOADS, clock_now_ms());
}

static void on_uploaded(void *data, struct error *error)
{
    struct request *request = data;
    const struct transfer_job *upload = request->state;
    if (error) {
        request_fail(request, error);
        return;
    }
    json *reply = json_new_object(request->arena);
    json_set_text(request->arena, reply, "id", upload->row.id);
    json_merge(request->arena, reply, file_describe(request->arena, &upload->identity, upload->row.bytes.length));
    request_reply(request, 201, reply);
}

static void upload_file(struct request *request)
{
    struct arena *arena = request->arena;
    const struct incoming_file file = {.name = json_get_text(request->query, "name"),
                                       .media_type = request_header(request, "Content-Type"),
                                       .bytes = request->exchange->body};
    struct error *error = check_upload(request, file.bytes.length);
    if (error) {
        request_fail(request, error);
        return;
    }
    admission_charge_upload(request->api->options.dialog, guest_limits_address(request), file.bytes.length);
    struct file_identity identity = file_identify(arena, &file);
    struct transfer_job *upload = request->state = ARENA_NEW(arena, struct transfer_job);
    *upload = (struct transfer_job){
        .job = {.arena = arena, .run = write_upload, .done = on_uploaded, .user = request, .is_concurrent = true},
        .identity = identity,
        .row = {.conversation = request_path_part(request, "conversation"),
                .id = token_new_id(arena, "upload_"),
                .name = identity.name,
                .media_type = identity.media_type,
                .bytes = file.bytes}};
    store_write(request->api->options.runtime->store, &upload->job);
}

static void read_file(struct transaction *transaction, void *data)
{
    struct request *request = data;
    ((struct transfer_job *)request->state)->row = attachments_get(
        transaction, request_path_part(request, "conversation"), request_path_part(request, "attachment"));
}

/* It is a stranger's: a browser saves it and does not open it, and would run nothing of it even if it did. */
static void send_file(void *data, struct error *error)
{
    struct request *request = data;
    const struct attachment_row *row = &((struct transfer_job *)request->state)->row;
    if (error) {
        request_fail(request, error);
        return;
    }
    struct buffer disposition = {.arena = request->arena};
    buffer_add_text(&disposition, "attachment; filename*=UTF-8''");
    percent_encode(&disposition, slice_of(row->name));
    request_set_header(request, "Content-Disposition", buffer_text(&disposition));
    request_set_header(request, "Content-Security-Policy", "default-src 'none'; sandbox");
    exchange_respond(request->exchange, 200, row->media_type, row->bytes);
}

static void download_file(struct request *request)
{
    struct transfer_job *download = request->state = ARENA_NEW(request->arena, struct transfer_job);
    download->job = (struct store_job){.arena = request->arena, .run = read_file, .done = send_file, .user = request};
    store_search(request->api->options.runtime->store, &download->job);
}

static const struct route routes[] = {
    {"POST", "/v1/conversations/{conversation}/uploads", "Upload a file for a message; the body is its bytes",
     upload_file, .scope = SCOPE_WRITE, .allows_operator = true, .allows_token = true, .guest_limit = "messages",
     .query = "UploadQuery", .reply = "Upload", .status = 201, .is_raw = true, .begin = begin_upload},
    {"GET", "/v1/conversations/{conversation}/attachments/{attachment}", "Download a message's file", download_file,
     .scope = SCOPE_READ, .allows_token = true},
};

const struct route_group attachment_routes = {routes, COUNT_OF(routes), attachment_schemas};
