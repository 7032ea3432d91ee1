#include "api/openai/transcript.h"

#include "base/token.h"
#include "tool/auth/sign_in.h"

#include <string.h>

enum { MAX_MESSAGE_CHARACTERS = 100000, DIGEST_BYTES = 1 + 64 /* a letter for the role, and the text's SHA-256 */ };

/* A stranger must not be able to guess another's last messages, and so step into their conversation. */
enum { NAMED_TAIL_MESSAGES = 2, UNNAMED_TAIL_MESSAGES = 6 };

static const char *text_of(struct arena *arena, const json *content)
{
    struct buffer text = {.arena = arena};
    buffer_add(&text, json_slice(content));
    JSON_EACH (part, content)
        if (!content_file_kind(part.value))
            buffer_join(&text, "\n", json_get_text(part.value, "text"));
    return buffer_text(&text);
}

/* With a line for each file: its digest, to tell chats apart, or else a note for a history that is imported. */
static const char *with_files(struct arena *arena, const char *text, const json *content, bool as_digests)
{
    if (!json_is_array(content))
        return text;
    struct buffer whole = {.arena = arena};
    buffer_add_text(&whole, text);
    JSON_EACH (part, content)
        if (content_file_kind(part.value))
            buffer_join(&whole, "\n",
                        as_digests ? token_sha256(arena, content_file_source(part.value))
                                   : text_format(arena, "[An attached %s, which is no longer available.]",
                                                 content_file_kind(part.value)));
    return buffer_text(&whole);
}

/* An earlier completion may have shown one, and whoever has it can connect an account. */
static const char *without_sign_in_links(const struct request *request, const char *text)
{
    const char *public_url = request->api->options.runtime->public_url;
    if (!public_url)
        return text;
    const char *start = text_format(request->arena, "%s" SIGN_IN_PATH "/", public_url);
    struct buffer kept = {.arena = request->arena};
    for (const char *link; (link = strstr(text, start)); text = link + strcspn(link, " \r\n")) {
        buffer_add(&kept, (struct slice){text, link - text});
        buffer_add_text(&kept, "[a link for signing in]");
    }
    buffer_add_text(&kept, text);
    return buffer_text(&kept);
}

static void add_digest(struct transcript *transcript, const char *role, struct slice text)
{
    buffer_add_byte(&transcript->digests, *role);
    buffer_add_text(&transcript->digests, token_sha256(transcript->arena, slice_trim(text)));
    transcript->count++;
}

/* A customer's token may be renewed in mid-chat, so it counts only where nothing else names them. */
static void read_sender(struct request *request, struct transcript *out)
{
    struct slice customer_id = slice_of(request_header(request, "X-Customer-Id"));
    struct slice names[] = {customer_id, slice_of(customer_id.length ? NULL : request_header(request, "X-User-Token")),
                            json_slice(json_get(request->body, "user")),
                            json_slice(json_get(request->body, "safety_identifier"))};
    struct buffer parts = {.arena = request->arena};
    buffer_format(&parts, "%s\n", request->credential.key_id);
    buffer_add(&parts, slice_of(request_header(request, "X-Customer-Groups")));
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        out->names_user |= names[i].length > 0;
        buffer_format(&parts, "\n%zu ", names[i].length);
        buffer_add(&parts, names[i]);
    }
    buffer_add_text(&parts, json_get_text(request->body, "model"));
    out->sender = token_sha256(request->arena, buffer_slice(&parts));
}

/* The client's system messages and calls are left out: the prompt and the tools are the agent's. */
struct error *transcript_read(struct request *request, struct transcript *out)
{
    struct arena *arena = request->arena;
    *out = (struct transcript){.arena = arena, .earlier = json_new_array(arena), .digests.arena = arena};
    json *latest = NULL;
    size_t latest_index = 0;
    JSON_EACH (message, json_get(request->body, "messages")) {
        const json *content = json_get(message.value, "content");
        const char *role = json_get_text(message.value, "role"), *text = text_of(arena, content);
        struct slice whole = slice_of(with_files(arena, text, content, true));
        if ((!text_equal(role, "user") && !text_equal(role, "assistant")) || !slice_trim(whole).length)
            continue;
        add_digest(out, role, whole);
        latest_index = message.index;
        json_push(arena, out->earlier, latest);
        latest = json_new_object(arena);
        json_set_text(arena, latest, "role", role);
        json_set_text(arena, latest, "text",
                      with_files(arena, out->text = without_sign_in_links(request, text), content, false));
    }
    if (!text_equal(json_get_text(latest, "role"), "user"))
        return error_new(arena, ERROR_INVALID, "the last message must be the user's, and have text or a file");
    if (text_count_characters(slice_of(out->text)) > MAX_MESSAGE_CHARACTERS)
        return error_new(arena, ERROR_INVALID, "the last message is over %d characters", MAX_MESSAGE_CHARACTERS);
    read_sender(request, out);
    const json *content = json_get(json_at(json_get(request->body, "messages"), latest_index), "content");
    return error_under(arena, content_files_read(arena, content, &out->files),
                       text_format(arena, "/%zu/content", latest_index));
}

void transcript_add_answer(struct transcript *transcript, struct slice text)
{
    if (slice_trim(text).length)
        add_digest(transcript, "assistant", text);
}

static const char *digest_between(const struct transcript *transcript, size_t first, size_t end)
{
    struct arena *arena = transcript->arena;
    struct slice digests = {transcript->digests.data + (first * DIGEST_BYTES), (end - first) * DIGEST_BYTES};
    return token_sha256(arena, slice_of(text_format(arena, "%s%s", transcript->sender, token_sha256(arena, digests))));
}

const char *transcript_digest(const struct transcript *transcript, size_t count)
{
    return digest_between(transcript, 0, count);
}

const char *transcript_tail_digest(const struct transcript *transcript, size_t count)
{
    size_t length = transcript->names_user ? NAMED_TAIL_MESSAGES : UNNAMED_TAIL_MESSAGES;
    return count < length ? NULL : digest_between(transcript, count - length, count);
}
