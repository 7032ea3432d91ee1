#include "cli/command.h"
#include "conversation/attachments/attachment.h"
#include "scenario/scenario.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct chat {
    struct app *app;
    const char *conversation_id;
    bool is_answered, is_in_message, has_ended, has_failed;
};

static void print_activity(struct arena *arena, const struct event *event)
{
    const char *name = json_get_text(event->data, "name"), *line = NULL;
    if (event_is(event, EVENT_TOOL_STARTED))
        line = text_format(arena, "[%s %s]\n", name, json_print(arena, json_get(event->data, "arguments")).data);
    else if (event_is(event, EVENT_TOOL_FINISHED) && json_get(event->data, "error"))
        line = text_format(arena, "[%s failed: %s]\n", name, json_text(json_pointer(event->data, "/error/message")));
    else if (event_is(event, EVENT_TOOL_UNAVAILABLE) || event_is(event, EVENT_SCENARIO_FAILED))
        line = text_format(arena, "[%s]\n", json_get_text(event->data, "message"));
    command_print_text(stderr, slice_of(line));
}

static void on_event(void *data, const struct event *event)
{
    struct chat *chat = data;
    struct arena *scratch = arena_new();
    struct slice text = message_plain_text(scratch, event->data);
    if (event_is(event, EVENT_TEXT_DELTA)) {
        command_print_text(stdout, text);
        chat->is_in_message = true;
    } else if (event_is(event, EVENT_MESSAGE) && !event_is_from_user(event)) {
        command_print_text(stdout, slice_of(text_format(scratch, "%s\n", chat->is_in_message ? "" : text.data)));
        chat->is_in_message = false;
        JSON_EACH (button, json_get(event->data, "buttons"))
            command_print_text(stdout, slice_of(text_format(scratch, "  [%s]\n", json_get_text(button.value, "text"))));
    } else if (event_is(event, EVENT_APPROVAL_REQUESTED)) {
        command_print_text(stdout, slice_of(text_format(scratch, "%s (yes/no)\n", text.data)));
    } else {
        print_activity(scratch, event);
    }
    arena_free(scratch);
}

static void on_done(void *data, const json *answer, const struct error *error)
{
    struct chat *chat = data;
    chat->is_answered = true;
    chat->has_failed |= command_report(error) != 0;
    chat->has_ended = !answer || text_equal(json_get_text(answer, "status"), "ended");
}

static void send_input(struct chat *chat, const struct input_kind *kind, const json *fields)
{
    struct dialog_input input = {.kind = kind,
                                 .conversation_id = chat->conversation_id,
                                 .fields = fields,
                                 .user_token = getenv("BESEDA_USER_TOKEN"),
                                 .is_test = true,
                                 .on_event = on_event,
                                 .on_done = on_done,
                                 .user = chat};
    chat->is_answered = false;
    dialog_submit(chat->app->dialog, &input);
    if (!chat->conversation_id)
        chat->conversation_id = text_copy(chat->app->arena, input.conversation_id);
    loop_run_until(chat->app->runtime.loop, &chat->is_answered);
}

static void converse(struct chat *chat)
{
    char *line = NULL;
    size_t capacity = 0;
    while (!chat->has_ended) {
        command_print_text(stdout, slice_of(isatty(STDIN_FILENO) ? "> " : ""));
        if (getline(&line, &capacity, stdin) < 0)
            break;
        struct arena *arena = arena_new();
        json *fields = json_new_object(arena);
        const char *text =
            json_text(json_set_text(arena, fields, "text", slice_copy(arena, slice_trim(slice_of(line)))));
        if (!text_is_utf8(slice_of(text)))
            command_report(
                error_new(arena, ERROR_INVALID, "that line is not UTF-8 text; check the terminal's encoding"));
        else if (*text)
            send_input(chat, &input_message, fields);
        arena_free(arena);
    }
    free(line);
}

static void note_name(void *names, const void *responder)
{
    buffer_join(names, ", ", ((const struct responder *)responder)->name);
}

/* A project with one agent or scenario needs no name. A JAICP project's folder gives its own, so any will do. */
static const char *choose_responder(struct app *app, const struct arguments *arguments)
{
    const struct catalog *catalog = &app->snapshot->catalog;
    struct buffer names = {.arena = app->arena};
    catalog->each(catalog, "agents", note_name, &names);
    catalog->each(catalog, scenario_type.name, note_name, &names);
    const char *only = names.length && !strchr(names.data, ',') ? names.data : NULL;
    const struct scenario *scenario = only ? catalog->find(catalog, scenario_type.name, only) : NULL;
    return arguments->count < 2 || (scenario && !*scenario->prefix) ? only : arguments->words[1];
}

static int chat(struct app *app, const struct arguments *arguments)
{
    struct arena *arena = app->arena;
    const char *parameters = json_get_text(arguments->options, "call-parameters");
    json *fields = json_new_object(arena),
         *call_parameters = parameters ? json_parse_or_null(arena, slice_of(parameters)) : NULL;
    if (parameters && !json_is_object(call_parameters))
        return command_report(
            error_new(arena, ERROR_INVALID, "--call-parameters must be a JSON object, such as {\"name\": \"Anna\"}"));
    struct error *errors = app_compile_folder(app, arguments->words[0], false, NULL);
    if (errors || (errors = app_start_dialog(app)))
        return command_report(errors);
    if (!json_set_text(arena, fields, "agent", choose_responder(app, arguments)))
        return command_report(error_new(arena, ERROR_INVALID, "name the agent or the scenario to talk to"));
    json_set(arena, fields, "customer_id", json_get(arguments->options, "customer-id"));
    json_set(arena, fields, "call_parameters", call_parameters);
    if (json_get(arguments->options, "group"))
        json_push(arena, json_set_array(arena, fields, "groups"), json_get(arguments->options, "group"));

    struct chat session = {.app = app};
    send_input(&session, &input_start, fields);
    converse(&session);
    return session.has_failed ? EXIT_FAULT : 0;
}

const struct command chat_command = {
    .name = "chat",
    .usage = "chat DIR [NAME] [--customer-id ID]",
    .summary = "talk to an agent or a scenario in the terminal",
    .details =
        "Each line that you type is a message, and Ctrl-D ends the chat. The agent's calls are real, and are shown\n"
        "in brackets on standard error. No server is needed, and nothing is stored.\n\n"
        "Example:\n"
        "  echo 'Where is order 1042?' | beseda chat examples/shop shop",
    .min_words = 1,
    .max_words = 2,
    .options = {CUSTOMER_OPTION,
                {"group", "NAME", "be a user of this group"},
                {"call-parameters", "JSON", "values for the agent's templates"}},
    .run = chat,
};
