/* Deepgram's live transcription. */
#include "net/form.h"
#include "speech/provider.h"

static void write_recognition(struct speech_request *request, [[maybe_unused]] struct slice audio)
{
    struct arena *arena = request->arena;
    /* It tells the kinds of English apart, and refuses a name such as ru-RU. */
    bool has_dialect = request->region && text_equal(request->language, "en");
    json *fields = json_new_object(arena);
    json_set_text(arena, fields, "model", request->speech->model ? request->speech->model : "nova-3");
    json_set_text(arena, fields, "language",
                  has_dialect ? text_format(arena, "en-%s", request->region) : request->language);
    json_set_text(arena, fields, "encoding", "linear16");
    json_set_integer(arena, fields, "sample_rate", request->sample_rate);
    json_set_boolean(arena, fields, "smart_format", true);
    request->url = form_set_query(arena, request->url, speech_request_apply_options(request, fields));
}

static const char *read_words(const json *message)
{
    bool is_final = json_is_true(json_get(message, "is_final"));
    return is_final ? json_text(json_pointer(message, "/channel/alternatives/0/transcript")) : NULL;
}

static bool is_last_message(const json *message, [[maybe_unused]] int64_t unanswered)
{
    return text_equal(json_get_text(message, "type"), "Metadata");
}

const struct provider deepgram_provider = {
    .name = "deepgram",
    .key_scheme = "Token",
    .jobs = {[SPEECH_RECOGNISE] = {"https://api.deepgram.com/v1", "/listen"}},
    .write_recognition = write_recognition,
    .read_words = read_words,
    .closing_message = "{\"type\":\"CloseStream\"}",
    .is_last_message = is_last_message,
};
