/* OpenAI's API in front of agents. Each request is a conversation of one turn, whose history the client brings. */
#include "api/core/access.h"
#include "api/core/customer.h"
#include "api/openai/completion.h"
#include "api/openai/resend.h"
#include "base/clock.h"
#include "base/embed.h"
#include "conversation/functions/approval.h"
#include "conversation/handover/responder.h"
#include "tool/auth/sign_in.h"

#include <string.h>

EMBED(openai_schemas, "api/openai/openai_routes.yaml");

enum { MAX_MESSAGE_CHARACTERS = 100000, MAX_BODY_BYTES = 8 * 1024 * 1024 };

struct chat {
    struct completion completion;
    struct dialog_input input;
    json *fields;
    const char *last_answer; /* the assistant's, before the user's new message */
    const char *resend_key;
    bool is_resend; /* the inputs then go to the first try's conversation, which repeats its answers */
    struct error *error;
};

static const char *text_of(struct arena *arena, const json *content)
{
    struct buffer text = {.arena = arena};
    buffer_add(&text, json_slice(content));
    JSON_EACH (part, content)
        buffer_join(&text, "\n", json_get_text(part.value, "text"));
    return buffer_text(&text);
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

/* The client's system messages and calls are left out: the prompt and the tools are the agent's. */
static struct error *read_messages(struct chat *chat)
{
    struct request *request = chat->completion.request;
    struct arena *arena = request->arena;
    json *history = json_set_array(arena, chat->fields, "history"), *latest = NULL;
    JSON_EACH (message, json_get(request->body, "messages")) {
        const char *role = json_get_text(message.value, "role"),
                   *text = text_of(arena, json_get(message.value, "content"));
        if ((!text_equal(role, "user") && !text_equal(role, "assistant")) || !*text)
            continue;
        json_push(arena, history, latest);
        chat->last_answer =
            text_equal(json_get_text(latest, "role"), "assistant") ? json_get_text(latest, "text") : NULL;
        latest = json_new_object(arena);
        json_set_text(arena, latest, "role", role);
        json_set_text(arena, latest, "text", without_sign_in_links(request, text));
    }
    json_set(arena, chat->fields, "text", json_get(latest, "text"));
    if (!text_equal(json_get_text(latest, "role"), "user"))
        return error_new(arena, ERROR_INVALID, "the last message must be the user's, and have text");
    if (text_count_characters(json_slice(json_get(latest, "text"))) > MAX_MESSAGE_CHARACTERS)
        return error_new(arena, ERROR_INVALID, "the last message is over %d characters", MAX_MESSAGE_CHARACTERS);
    return NULL;
}

static void submit(struct chat *chat, const struct input_kind *kind)
{
    chat->input.kind = kind;
    chat->input.request_key = !chat->resend_key || kind == &input_start || kind == &input_end ? NULL
                              : kind == &input_message
                                  ? chat->resend_key
                                  : text_format(chat->completion.request->arena, "%s yes", chat->resend_key);
    dialog_submit(chat->completion.request->api->options.dialog, &chat->input);
}

static bool ends_with_paragraph(struct arena *arena, const char *text, const char *paragraph)
{
    return text_ends_with(text_format(arena, "\n\n%s", slice_copy(arena, slice_trim(slice_of(text)))),
                          text_format(arena, "\n\n%s", slice_copy(arena, slice_trim(slice_of(paragraph)))));
}

/* No state links two requests, so a yes counts only for a question that is, to the letter, the one just asked. */
static bool was_just_approved(const struct chat *chat, const char *question)
{
    return chat->input.kind == &input_message && chat->last_answer &&
           ends_with_paragraph(chat->completion.request->arena, chat->last_answer, question) &&
           remark_classify(json_get_text(chat->fields, "text"), NULL) == REMARK_AGREEMENT;
}

static void on_event(void *data, const struct event *event)
{
    struct chat *chat = data;
    if (!chat->is_resend && (chat->input.kind == &input_message || chat->input.kind == &input_approval))
        completion_add_event(&chat->completion, event);
}

static void after_turn(struct chat *chat, const json *answer, const struct error *error)
{
    struct request *request = chat->completion.request;
    struct arena *arena = request->arena;
    const char *question = json_text(json_pointer(answer, "/approval/text"));
    bool has_acted = json_count(json_get(answer, "actions"));
    bool is_approved = question && was_just_approved(chat, question);
    if (chat->is_resend && chat->input.kind == &input_message && answer && !has_acted && !is_approved) {
        chat->is_resend = false;
        submit(chat, &input_start);
        return;
    }
    if (has_acted)
        request_set_header(request, "x-should-retry", "false");
    JSON_EACH (message, chat->is_resend ? json_get(answer, "messages") : NULL)
        completion_add_paragraph(&chat->completion, json_get_text(message.value, "text"));
    if (is_approved) {
        json *approval = json_new_object(arena);
        json_set(arena, approval, "id", json_clone(arena, json_pointer(answer, "/approval/id")));
        json_set_boolean(arena, approval, "approve", true);
        chat->input.fields = approval;
        submit(chat, &input_approval);
        return;
    }
    if (question)
        completion_add_paragraph(&chat->completion, slice_copy(arena, slice_trim(slice_of(question))));
    chat->error = error_copy(arena, error);
    json_set_text(arena, chat->fields, "reason", "single_turn");
    chat->input.fields = chat->fields;
    submit(chat, &input_end);
}

static void on_done(void *data, const json *answer, const struct error *error)
{
    struct chat *chat = data;
    struct arena *arena = chat->completion.request->arena;
    if (chat->input.kind == &input_end || (chat->input.kind == &input_start && !answer)) {
        completion_finish(&chat->completion, chat->input.kind == &input_end ? chat->error : error_copy(arena, error));
    } else if (chat->input.kind == &input_start) {
        chat->completion.id = chat->input.conversation_id = text_copy(arena, chat->input.conversation_id);
        submit(chat, &input_message);
    } else {
        after_turn(chat, answer, error);
    }
}

static void begin(void *data, const char *earlier_conversation, const struct error *error)
{
    struct chat *chat = data;
    chat->is_resend = earlier_conversation;
    chat->completion.id = chat->input.conversation_id = earlier_conversation;
    if (error)
        request_fail(chat->completion.request, error);
    else
        submit(chat, chat->is_resend ? &input_message : &input_start);
}

static void complete_chat(struct request *request)
{
    struct arena *arena = request->arena;
    struct chat *chat = ARENA_NEW(arena, struct chat);
    chat->completion = (struct completion){request, .created = clock_now_ms() / SECOND_MS, .text.arena = arena};
    chat->fields = json_new_object(arena);
    chat->input = (struct dialog_input){.fields = chat->fields,
                                        .traceparent = request_header(request, "traceparent"),
                                        .user_token = request_header(request, "X-User-Token"),
                                        .on_event = on_event,
                                        .on_done = on_done,
                                        .user = chat};
    const char *agent = json_text(json_set(arena, chat->fields, "agent", json_get(request->body, "model")));
    struct error *error = access_check_agent(request, agent);
    if (error || (error = customer_read_headers(request, chat->fields)) ||
        (error = error_at(arena, read_messages(chat), "messages")))
        request_fail(request, error);
    else
        resend_find_earlier(request, chat->resend_key = resend_key(request), begin, chat);
}

static void add_model(void *data, const void *compiled)
{
    struct request *request = data;
    struct arena *arena = request->arena;
    const struct responder *responder = compiled;
    if (access_check_agent(request, responder->name) ||
        responder_look_up(arena, &request->snapshot->catalog, responder->name, json_get(request->body, "groups"),
                          &responder))
        return;
    json *model = json_push(arena, json_get(request->state, "data"), json_new_object(arena));
    json_set_text(arena, model, "id", responder->name);
    json_set_text(arena, model, "object", "model");
    json_set_integer(arena, model, "created", 0);
    json_set_text(arena, model, "owned_by", "beseda");
}

static void list_models(struct request *request)
{
    const struct catalog *catalog = &request->snapshot->catalog;
    struct error *error = customer_read_headers(request, request->body);
    if (error) {
        request_fail(request, error);
        return;
    }
    json_set_text(request->arena, request->state = json_new_object(request->arena), "object", "list");
    json_set_array(request->arena, request->state, "data");
    catalog->each(catalog, "agents", add_model, request);
    request_reply(request, 200, request->state);
}

static const struct route routes[] = {
    {"POST", "/v1/chat/completions", "One turn with an agent, in OpenAI's form", complete_chat, .scope = SCOPE_WRITE,
     .body = "ChatCompletionRequest", .reply = "ChatCompletion", .may_stream = true, .max_body_bytes = MAX_BODY_BYTES},
    {"GET", "/v1/models", "The agents that this key may talk to, as OpenAI's models", list_models, .scope = SCOPE_WRITE,
     .reply = "ModelList"},
};

const struct route_group openai_routes = {routes, COUNT_OF(routes), openai_schemas};
