#include "scenario/replies.h"

#include "base/clock.h"
#include "conversation/attachments/keeping.h"
#include "conversation/call/transfer.h"
#include "conversation/handover/operator.h"

#include <math.h>

static void add_buttons(struct turn *turn, json *message, const json *written)
{
    struct arena *arena = turn->arena;
    json *buttons =
        json_get(message, "buttons") ? json_get(message, "buttons") : json_set_array(arena, message, "buttons");
    JSON_EACH (each, written) {
        json *button = json_push(arena, buttons, json_new_object(arena));
        json_set(arena, button, "text", json_new_slice(arena, json_to_text(arena, json_get(each.value, "text"))));
        if (json_is_true(json_get(each.value, "request_contact")))
            json_set_boolean(arena, button, "request_contact", true);
        const char *url = json_get_text(each.value, "url");
        if (text_starts_with(url, "https://") || text_starts_with(url, "http://"))
            json_set_text(arena, button, "url", url);
    }
}

/* A picture or a sound from elsewhere goes as its address, which every channel can carry. */
static const json *text_of(const json *reply)
{
    static const char *const keys[][2] = {
        {"text", "text"}, {"image", "imageUrl"}, {"audio", "audioUrl"}, {"video", "videoUrl"}, {"file", "fileUrl"}};
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (text_equal(json_get_text(reply, "type"), keys[i][0]))
            return json_get(reply, keys[i][1]);
    return NULL;
}

/* Only from this one folder, so that a name made of a user's words cannot fetch a script or a table. */
static bool names_own_file(const json *reply)
{
    return !text_equal(json_get_text(reply, "type"), "text") &&
           text_starts_with(json_text(text_of(reply)), "attachments/");
}

/* Returns the message, or NULL. */
static json *send_own_file(struct turn *turn, const struct scenario *scenario, const char *name)
{
    struct arena *arena = turn->arena;
    const struct project_file *file =
        turn->catalog->find(turn->catalog, "files", text_format(arena, "%s%s", scenario->prefix, name));
    json *message = NULL;
    const struct error *error = file ? attachments_send_project_file(turn, file, &message)
                                     : error_new(arena, ERROR_NOT_FOUND, "the scenario has no such file");
    if (error)
        scenario_log_failure(turn, scenario, text_format(arena, "%s was not sent: %s", name, error->message));
    return message;
}

static void dial_operator(struct turn *turn, const json *reply)
{
    enum { DEFAULT_TIMEOUT_S = 60, MAX_TIMEOUT_S = 600 };
    int64_t timeout_s = (int64_t)fmin(json_number(json_get(reply, "timeout")), MAX_TIMEOUT_S);
    struct transfer transfer = {.number = json_to_text(turn->arena, json_get(reply, "phoneNumber")).data,
                                .is_from_script = true,
                                .timeout_ms = (timeout_s > 0 ? timeout_s : DEFAULT_TIMEOUT_S) * SECOND_MS,
                                .answered_state = json_get_text(reply, "then"),
                                .no_answer_state = json_get_text(reply, "timeoutState"),
                                .failed_state = json_get_text(reply, "errorState")};
    transfer_request(turn, &transfer, NULL);
}

void replies_deliver(struct turn *turn, const struct scenario *scenario, const json *replies)
{
    struct arena *arena = turn->arena;
    json *message = NULL;
    JSON_EACH (reply, replies) {
        const char *type = json_slice(json_get(reply.value, "type")).data;
        if (names_own_file(reply.value)) {
            json *sent = send_own_file(turn, scenario, json_text(text_of(reply.value)));
            message = sent ? sent : message;
        } else if (text_of(reply.value)) {
            json *said = turn_say(turn, json_to_text(arena, text_of(reply.value)).data);
            if (said && json_slice(json_get(reply.value, "tts")).length)
                json_set_text(arena, said, "tts", text_copy(arena, json_get_text(reply.value, "tts")));
            if (said && text_equal(type, "audio"))
                json_set_boolean(arena, said, "audio", true);
            message = said ? said : message;
        } else if (text_equal(type, "buttons") || text_equal(type, "inlineButtons")) {
            message = message ? message : turn_log_message(turn, "assistant", slice_of(""));
            add_buttons(turn, message, json_get(reply.value, "buttons"));
        } else if (text_equal(type, "switch") && json_get(reply.value, "phoneNumber") && transfer_is_possible(turn)) {
            dial_operator(turn, json_clone(arena, reply.value));
        } else if (text_equal(type, "switch")) {
            operator_request(turn, json_get_text(reply.value, "firstMessage"));
        } else if (text_equal(type, "hangup")) {
            turn_end_conversation(turn, "ended_by_scenario");
        } else {
            json *failure = json_new_object(arena);
            json_set_text(arena, failure, "message",
                          text_format(arena, "a reply of the type \"%s\" is not supported, and was not sent",
                                      text_excerpt(arena, slice_of(type), 40)));
            turn_log(turn, EVENT_SCENARIO_FAILED, failure);
        }
    }
}
