#include "agent/history_files.h"

#include "conversation/attachments/keeping.h"

#include <sys/param.h>

static void add_note(struct buffer *text, const json *attachment, bool is_from_user)
{
    const char *id = json_get_text(attachment, "id"), *problem = json_get_text(attachment, "problem");
    bool is_transcribed = json_get(attachment, "transcribed");
    buffer_join(text, "\n", "");
    buffer_format(text, "[%s %s %s", is_from_user ? "Attached" : "Sent to the user:", json_get_text(attachment, "kind"),
                  json_print(text->arena, json_get(attachment, "name")).data);
    if (id && is_from_user)
        buffer_format(text, "; its id, for functions, is %s", id);
    if (is_transcribed)
        buffer_add_text(text, ". The words above are its transcript");
    if (problem)
        buffer_format(text, "%s%s", is_transcribed ? "; " : ". Its content is unknown to you: ", problem);
    buffer_add_text(text, ".]");
}

void history_add_files(struct arena *arena, const struct turn *turn, const json *message, struct entry *entry)
{
    bool is_from_user = entry->message.role == MODEL_USER;
    struct buffer text = {.arena = arena};
    buffer_add(&text, entry->message.text);
    JSON_EACH (attachment, json_get(message, "attachments")) {
        const char *id = json_get_text(attachment.value, "id"), *jpeg = attachments_picture(turn, id);
        add_note(&text, attachment.value, is_from_user);
        if (jpeg)
            LIST_PUSH(arena, entry->message.pictures, (struct model_picture){.jpeg = jpeg});
        else if (is_from_user && !json_get(attachment.value, "problem") &&
                 text_equal(json_get_text(attachment.value, "kind"), "image"))
            entry->message.hidden_pictures++;
    }
    /* After all the notes, so that shortening a long document loses none of those. */
    JSON_EACH (document, json_get(message, "documents"))
        buffer_format(&text, "\n[The text of %s:]\n%s\n[The end of %s.]", document.key, json_text(document.value),
                      document.key);
    entry->message.text = buffer_slice(&text);
}

void history_fit_pictures(struct history *history, int64_t budget_tokens)
{
    size_t room = MAX(1, MIN(budget_tokens / 2 / MODEL_PICTURE_TOKENS, ATTACHMENTS_SHOWN_PICTURES));
    for (size_t i = history->entries.count; i-- > 0;) {
        struct entry *entry = &history->entries.items[i];
        size_t kept = MIN(room, entry->message.pictures.count);
        model_message_hide_pictures(&entry->message, kept);
        entry->tokens += (int64_t)kept * MODEL_PICTURE_TOKENS;
        room -= kept;
    }
}
