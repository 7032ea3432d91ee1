/* What kinds share in making updates. */
#include "base/token.h"
#include "channel/kind.h"

#include <ctype.h>

json *update_add(struct errand *errand, struct update_head head)
{
    struct arena *arena = errand->arena;
    const char *chat = errand_id(errand, head.chat), *user = errand_id(errand, head.user);
    json *updates = json_get(errand->output, "updates"), *update = json_new_object(arena);
    if (head.id && chat && user)
        update = json_push(arena, updates ? updates : json_set_array(arena, errand->output, "updates"), update);
    json_set_text(arena, update, "type", head.type);
    json_set_text(arena, update, "id", head.id);
    json_set_text(arena, update, "chat", chat);
    json_set_text(arena, update, "user", user);
    if (head.is_group)
        json_set_boolean(arena, update, "is_group", true);
    return update;
}

void update_set_profile(struct errand *errand, json *update, const json *first_name, const json *last_name,
                        const json *username, const json *language)
{
    struct arena *arena = errand->arena;
    json *profile = json_set_object(arena, update, "profile");
    struct buffer name = {.arena = arena};
    buffer_add(&name, json_slice(first_name));
    if (json_slice(last_name).length)
        buffer_join(&name, " ", json_text(last_name));
    json_set_text(arena, profile, "name", name.length ? name.data : NULL);
    json_set_text(arena, profile, "username", json_text(username));
    json_set_text(arena, profile, "language", json_text(language));
}

void update_set_written_at(struct errand *errand, json *update, const json *time, int64_t unit_ms)
{
    const char *text = errand_id(errand, time);
    int64_t count;
    if (text && text_to_integer(text, &count) && count > 0 && count < INT64_MAX / unit_ms)
        json_set_integer(errand->arena, update, "written_at", count * unit_ms);
}

json *update_add_file(struct errand *errand, json *update, const json *name, const json *size)
{
    struct arena *arena = errand->arena;
    json *files = json_get(update, "files");
    json *file = json_push(arena, files ? files : json_set_array(arena, update, "files"), json_new_object(arena));
    json_set_text(arena, file, "name", json_text(name));
    json_set(arena, file, "size", size);
    return file;
}

void update_add_note(struct errand *errand, json *update, const char *label, const char *details)
{
    struct buffer text = {.arena = errand->arena};
    buffer_add(&text, json_slice(json_get(update, "text")));
    buffer_join(&text, "\n", text_format(errand->arena, "[%s]", label));
    if (details && *details)
        buffer_join(&text, " ", details);
    json_set_text(errand->arena, update, "text", text.data);
}

void update_add_location(struct errand *errand, json *update, const json *latitude, const json *longitude)
{
    update_add_note(errand, update, "location",
                    text_format(errand->arena, "%.6f, %.6f", json_number(latitude), json_number(longitude)));
}

void update_set_contact(struct errand *errand, json *update, const char *name, const char *phone_number, bool is_own)
{
    struct arena *arena = errand->arena;
    /* An account's own number is international, with or without its plus. Any other is as somebody has typed it. */
    struct buffer number = {.arena = arena};
    buffer_add_text(&number, is_own ? "+" : "");
    for (const char *byte = phone_number; byte && *byte; byte++)
        if (!is_own || isdigit((unsigned char)*byte))
            buffer_add_byte(&number, *byte);
    is_own &= number.length > 1;
    json *contact = json_set_object(arena, update, "contact");
    json_set_text(arena, contact, "name", name);
    json_set_text(arena, contact, "phone_number", buffer_text(&number));
    json_set_boolean(arena, contact, "is_own", is_own);
    json_set_text(arena, update, "own_number", is_own ? number.data : NULL);
    update_add_note(errand, update, is_own ? "my contact" : "contact",
                    text_format(arena, "%s%s%s", name ? name : "", name ? ", " : "", buffer_text(&number)));
}

bool webhook_has_secret(struct errand *errand, const char *given)
{
    if (!token_equal(given, errand->channel->webhook_secret))
        errand_fail(errand, FAULT_TOKEN, "the request does not have this channel's secret");
    return !errand->fault;
}

bool piece_is_photo(const json *piece)
{
    enum { MAX_PHOTO_BYTES = 5 * 1000 * 1000 }; /* WhatsApp's, which is the lowest */
    const json *file = json_get(piece, "file");
    return text_has_word("image/jpeg image/png", json_slice(json_get(file, "media_type"))) &&
           json_get_integer(file, "size") <= MAX_PHOTO_BYTES;
}
