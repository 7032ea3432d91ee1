/* The WebSocket server of Vosk, whose language is that of the model that it was started with. */
#include "speech/provider.h"

static void write_recognition(struct speech_request *request, [[maybe_unused]] struct slice audio)
{
    struct arena *arena = request->arena;
    json *message = json_new_object(arena), *fields = json_set_object(arena, message, "config");
    json_set_integer(arena, fields, "sample_rate", request->sample_rate);
    json_set_boolean(arena, fields, "words", false);
    speech_request_apply_options(request, fields);
    json_write(&request->body, message);
}

static const char *read_words(const json *message)
{
    const char *text = json_get_text(message, "text");
    return text ? text : json_text(json_pointer(message, "/alternatives/0/text"));
}

/* It answers each message once, and the last answer looks like any other. */
static bool is_last_message(const json *message, int64_t unanswered)
{
    return unanswered <= 0 && read_words(message);
}

const struct provider vosk_provider = {
    .name = "vosk",
    .key_scheme = "Bearer",
    .jobs = {[SPEECH_RECOGNISE] = {"ws://127.0.0.1:2700", ""}},
    .write_recognition = write_recognition,
    .read_words = read_words,
    .closing_message = "{\"eof\" : 1}", /* the server compares it as text, spaces and all */
    .is_last_message = is_last_message,
};
