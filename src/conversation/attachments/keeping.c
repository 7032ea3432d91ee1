#include "conversation/attachments/keeping.h"

#include "base/file.h"
#include "conversation/guests/admission.h"
#include "conversation/turn_inner.h"
#include "store/rows/attachments.h"

#include <stdio.h>

struct file_write {
    struct attachment_row row;
    const char *path, *upload;
};

static void write_file(struct transaction *transaction, void *data)
{
    const struct file_write *write = data;
    struct attachment_row row = write->row;
    if (write->path)
        transaction_fail(transaction, file_read(transaction->arena, write->path, ATTACHMENT_MAX_BYTES, &row.bytes));
    attachments_add(transaction, &row);
    if (write->upload)
        uploads_remove(transaction, row.conversation, write->upload);
}

static int64_t count_kept(const struct turn *turn)
{
    return json_integer(state_get(turn->state, STATE_ATTACHMENT_COUNT));
}

struct error *attachments_check_count(struct turn *turn, size_t count)
{
    if (count_kept(turn) + (int64_t)count <= ATTACHMENTS_PER_CONVERSATION)
        return NULL;
    return error_new(turn->arena, ERROR_TOO_LARGE, "a conversation may have at most %d files",
                     ATTACHMENTS_PER_CONVERSATION);
}

static void note_picture(struct turn *turn, const char *id, const char *picture)
{
    if (picture && !turn->inner->pictures)
        turn->inner->pictures = json_new_object(turn->arena);
    if (picture)
        json_set_text(turn->arena, turn->inner->pictures, id, picture);
}

json *attachments_keep(struct turn *turn, json *message, const struct kept_file *file)
{
    struct arena *arena = turn->arena;
    json *all = json_get(message, "attachments");
    json *entry = json_push(arena, all ? all : json_set_array(arena, message, "attachments"), json_new_object(arena));
    int64_t number = count_kept(turn) + 1;
    const char *id = file->size ? text_format(arena, ATTACHMENT_ID_PREFIX "%lld", (long long)number) : NULL;
    json_set_text(arena, entry, "id", id);
    json_merge(arena, entry, file_describe(arena, &file->identity, file->size));
    json_set_text(arena, entry, "upload", file->upload);
    if (!id)
        return entry;
    turn_set_state(turn, STATE_ATTACHMENT_COUNT, json_new_integer(arena, number));
    note_picture(turn, id, file->picture);
    struct file_write *write = ARENA_NEW(arena, struct file_write);
    *write = (struct file_write){.row = {.conversation = turn->row.id,
                                         .id = id,
                                         .name = file->identity.name,
                                         .media_type = file->identity.media_type,
                                         .bytes = file->bytes,
                                         .picture = file->picture},
                                 .path = file->path,
                                 .upload = file->upload};
    turn_write_with_log(turn, (struct side_write){.run = write_file, .data = write});
    return entry;
}

struct error *attachments_send_project_file(struct turn *turn, const struct project_file *file, json **message)
{
    struct arena *arena = turn->arena;
    if (!file->size || file->size > ATTACHMENT_MAX_BYTES)
        return error_new(arena, ERROR_TOO_LARGE, "it is empty, or larger than %d MB", ATTACHMENT_MAX_MB);
    struct error *error = attachments_check_count(turn, 1);
    if (error || (error = admission_take(turn, GUEST_FILE_BYTES, file->size)))
        return error;
    char start[16];
    FILE *stream = fopen(file->path, "rbe");
    if (!stream)
        return file_error(arena, "read", file->name);
    struct incoming_file incoming = {.name = file->name, .bytes = {start, fread(start, 1, sizeof start, stream)}};
    fclose(stream);
    *message = turn_log_message(turn, "assistant", slice_of(""));
    attachments_keep(
        turn, *message,
        &(struct kept_file){.identity = file_identify(arena, &incoming), .size = file->size, .path = file->path});
    return NULL;
}

void attachments_load_pictures(struct transaction *transaction, struct turn *turn)
{
    turn->inner->pictures = NULL;
    struct turn_events events = turn_events(turn);
    for (size_t i = count_kept(turn) ? events.count : 0; i-- > 0;) {
        const json *all = event_is_from_user(&events.items[i]) ? json_get(events.items[i].data, "attachments") : NULL;
        for (size_t j = json_count(all); j-- > 0 && json_count(turn->inner->pictures) < ATTACHMENTS_SHOWN_PICTURES;) {
            const char *id = json_get_text(json_at(all, j), "id");
            if (id && text_equal(json_get_text(json_at(all, j), "kind"), "image"))
                note_picture(turn, id, text_copy(turn->arena, attachments_get_picture(transaction, turn->row.id, id)));
        }
    }
}

const char *attachments_picture(const struct turn *turn, const char *id)
{
    return id ? json_get_text(turn->inner->pictures, id) : NULL;
}
