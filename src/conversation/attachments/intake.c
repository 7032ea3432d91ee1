#include "conversation/attachments/intake.h"

#include "base/clock.h"
#include "conversation/attachments/file_reading.h"
#include "conversation/attachments/keeping.h"
#include "conversation/guests/admission.h"
#include "conversation/turn_inner.h"
#include "store/rows/attachments.h"

#include <string.h>

enum { READING_MS = 2 * MINUTE_MS, MAX_TEXT_BYTES = 200000 /* of all the documents of a message */ };

struct part {
    struct kept_file file;
    struct file_content content;
};

struct intake {
    struct turn *turn;
    enum intake_purpose purpose;
    void (*then)(struct turn *turn);
    struct store_job job;
    LIST(struct attachment_row) uploads;
    LIST(struct part) parts;
    size_t bytes, document_count;

    size_t next; /* the part that is being read */
    struct file_reading *reading;
    struct timer deadline;
};

size_t intake_count(const struct dialog_input *input)
{
    return json_count(json_get(input->fields, "attachments")) + input->file_count;
}

struct error *intake_check(struct turn *turn)
{
    struct arena *arena = turn->arena;
    size_t count = intake_count(turn->input);
    if (count > ATTACHMENTS_PER_MESSAGE)
        return error_new(arena, ERROR_TOO_LARGE, "a message may have at most %d files", ATTACHMENTS_PER_MESSAGE);
    if (!count && !slice_trim(json_slice(json_get(turn->input->fields, "text"))).length)
        return error_at(arena, error_new(arena, ERROR_INVALID, "must not be blank"), "text");
    return NULL;
}

static void finish(struct intake *intake)
{
    struct turn *turn = intake->turn;
    intake->reading = NULL;
    timer_close(&intake->deadline);
    /* The sender then tries again, and the files are read after all. */
    if (turn->is_interrupted && !turn->is_talked_over && !turn->inner->end_reason)
        turn_refuse(turn, error_new(turn->arena, ERROR_UNAVAILABLE, "the server is stopping; try again shortly"));
    else
        intake->then(turn);
}

static void give_up(void *data)
{
    struct intake *intake = data;
    if (intake->reading)
        file_reading_cancel(intake->reading);
    for (struct part *part = intake->parts.items + intake->next; part < intake->parts.items + intake->parts.count;
         part++)
        part->content.problem = part->content.problem ? part->content.problem : "it was not read in time";
    finish(intake);
}

void intake_interrupt(struct turn *turn)
{
    struct intake *intake = turn->inner->intake;
    if (intake && intake->reading)
        timer_start(&intake->deadline, turn->runtime->loop, 0, give_up, intake);
}

static void read_next(struct intake *intake);

static void on_read(void *data, struct file_content content)
{
    struct intake *intake = data;
    struct part *part = &intake->parts.items[intake->next++];
    part->content = content;
    part->file.picture = content.picture;
    read_next(intake);
}

static void read_next(struct intake *intake)
{
    while (intake->next < intake->parts.count && intake->parts.items[intake->next].content.problem)
        intake->next++;
    if (intake->next == intake->parts.count) {
        finish(intake);
        return;
    }
    const struct kept_file *file = &intake->parts.items[intake->next].file;
    intake->reading = file_reading_start(&(struct file_reading_request){
        .turn = intake->turn,
        .identity = file->identity,
        .bytes = file->bytes,
        .max_text_bytes = intake->document_count ? MAX_TEXT_BYTES / intake->document_count : 0,
        .on_done = on_read,
        .user = intake});
}

static const char *reason_not_to_keep(struct intake *intake, const struct incoming_file *file, bool is_upload)
{
    struct turn *turn = intake->turn;
    if (file->problem)
        return file->problem;
    const struct error *error = attachments_check_count(turn, intake->parts.count + 1);
    if (!error && !is_upload)
        error = settings_check_attachment(turn->arena, turn->settings, file->bytes.length,
                                          turn->input->is_guest || turn->input->guest_address);
    if (!error && intake->bytes + file->bytes.length > ATTACHMENTS_MAX_MESSAGE_MB * 1024UL * 1024)
        error = error_new(turn->arena, ERROR_TOO_LARGE, "the files of one message may have at most %d MB",
                          ATTACHMENTS_MAX_MESSAGE_MB);
    if (!error && !is_upload)
        error = admission_take(turn, GUEST_FILE_BYTES, (int64_t)file->bytes.length);
    return error ? error->message : NULL;
}

/* Returns why it is not kept, or NULL. */
static const char *add_part(struct intake *intake, const struct incoming_file *file, const char *upload)
{
    struct arena *arena = intake->turn->arena;
    struct part part = {.file = {.identity = file_identify(arena, file), .upload = upload},
                        .content.problem = reason_not_to_keep(intake, file, upload != NULL)};
    if (!part.content.problem) {
        part.file.bytes = file->bytes;
        intake->bytes += part.file.size = file->bytes.length;
        intake->document_count += part.file.identity.kind == FILE_DOCUMENT || part.file.identity.kind == FILE_OTHER;
    }
    LIST_PUSH(arena, intake->parts, part);
    return part.content.problem;
}

/* A client that uploads can mend its message, so it is refused; a messenger's user has already sent theirs. */
static void on_uploads_found(void *data, struct error *error)
{
    struct intake *intake = data;
    struct turn *turn = intake->turn;
    LIST_EACH (row, intake->uploads) {
        const struct incoming_file file = {.name = row->name, .media_type = row->media_type, .bytes = row->bytes};
        const char *problem = error ? NULL : add_part(intake, &file, row->id);
        if (problem)
            error = error_at(turn->arena, error_new(turn->arena, ERROR_TOO_LARGE, "%s", problem), "attachments");
    }
    if (error) {
        turn_refuse(turn, error);
        return;
    }
    for (size_t i = 0; i < turn->input->file_count; i++)
        add_part(intake, &turn->input->files[i], NULL);
    if (intake->purpose == INTAKE_FOR_USER) {
        intake->then(turn);
    } else if (turn->is_interrupted) {
        give_up(intake);
    } else {
        timer_start(&intake->deadline, turn->runtime->loop, READING_MS, give_up, intake);
        read_next(intake);
    }
}

static void find_uploads(struct transaction *transaction, void *data)
{
    struct intake *intake = data;
    struct arena *arena = transaction->arena;
    intake->uploads.count = 0;
    JSON_EACH (id, json_get(intake->turn->input->fields, "attachments")) {
        struct attachment_row row = uploads_find(transaction, intake->turn->row.id, json_text(id.value));
        if (!row.id)
            transaction_fail(transaction,
                             error_under(arena,
                                         error_new(arena, ERROR_INVALID,
                                                   "there is no such upload; it may have been sent, or have expired"),
                                         text_format(arena, "/attachments/%zu", id.index)));
        LIST_PUSH(arena, intake->uploads, row);
    }
}

void intake_start(struct turn *turn, enum intake_purpose purpose, void (*then)(struct turn *turn))
{
    if (!intake_count(turn->input)) {
        then(turn);
        return;
    }
    struct intake *intake = turn->inner->intake = ARENA_NEW(turn->arena, struct intake);
    *intake = (struct intake){.turn = turn, .purpose = purpose, .then = then};
    if (!json_count(json_get(turn->input->fields, "attachments"))) {
        on_uploads_found(intake, NULL);
        return;
    }
    intake->job =
        (struct store_job){.arena = arena_new(), .run = find_uploads, .done = on_uploads_found, .user = intake};
    arena_adopt(turn->arena, intake->job.arena);
    store_search(turn->runtime->store, &intake->job);
}

json *intake_log_message(struct turn *turn, const char *role)
{
    struct arena *arena = turn->arena;
    const struct intake *intake = turn->inner->intake;
    struct slice written = json_slice(json_get(turn->input->fields, "text"));
    if (!intake)
        return turn_log_message(turn, role, written);
    struct buffer text = {.arena = arena};
    buffer_add(&text, slice_trim(written));
    LIST_EACH (part, intake->parts)
        if (part->content.transcript)
            buffer_join(&text, "\n", part->content.transcript);
    json *message = turn_log_message(turn, role, buffer_slice(&text)), *documents = json_new_object(arena);
    LIST_EACH (part, intake->parts) {
        json *entry = attachments_keep(turn, message, &part->file);
        json_set_text(arena, entry, "problem", part->content.problem);
        if (part->content.transcript)
            json_set_boolean(arena, entry, "transcribed", true);
        if (part->content.text.length)
            json_set(arena, documents, json_get_text(entry, "id"), json_new_slice(arena, part->content.text));
    }
    json_set(arena, message, "documents", json_count(documents) ? documents : NULL);
    return message;
}

bool intake_is_same(const struct dialog_input *input, const json *message)
{
    const json *text = json_get(input->fields, "text"), *earlier = json_get(message, "attachments");
    if (intake_count(input) != json_count(earlier))
        return false;
    if (!earlier)
        return json_equal(text, json_get(message, "text"));
    JSON_EACH (upload, json_get(input->fields, "attachments"))
        if (!json_equal(upload.value, json_get(json_at(earlier, upload.index), "upload")))
            return false;
    struct slice written = slice_trim(json_slice(text));
    return !written.length || !strncmp(json_slice(json_get(message, "text")).data, written.data, written.length);
}
