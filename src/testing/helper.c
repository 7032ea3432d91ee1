#include "testing/helper.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

struct question {
    struct arena *arena;
    const char *answer;
    struct error *error;
    bool is_answered;
};

static void on_reply(void *data, const struct model_reply *reply, const struct error *error)
{
    struct question *question = data;
    question->answer = slice_copy(question->arena, slice_trim(reply->message.text));
    question->error = error_copy(question->arena, error);
    question->is_answered = true;
}

static struct error *ask(const struct helper *helper, const char *system, const char *text, const char **out)
{
    if (!helper->model)
        return error_new(helper->arena, ERROR_INVALID, "this needs a model; set the test's helper_model");
    struct model_request request = {system};
    struct question question = {helper->arena};
    LIST_PUSH(helper->arena, request.messages, (struct model_message){MODEL_USER, slice_of(text)});
    model_call_start(helper->fetcher, helper->model, &request, &(struct model_listener){NULL, on_reply, &question});
    loop_run_until(fetcher_loop(helper->fetcher), &question.is_answered);
    *out = question.answer;
    return question.error;
}

static bool opens_with_word(const char *text, const char *word)
{
    text += strspn(text, "*\"'[ ");
    return strncasecmp(text, word, strlen(word)) == 0 && !isalpha((unsigned char)text[strlen(word)]);
}

struct error *helper_judge(const struct helper *helper, const char *transcript, const char *criterion)
{
    const char *verdict = "";
    struct error *error =
        ask(helper,
            "You check an assistant's work. Begin your answer with YES or NO, then give your reason in one sentence.",
            text_format(helper->arena,
                        "<conversation>\n%s</conversation>\n\nIs this true of the assistant's last answer? %s",
                        transcript, criterion),
            &verdict);
    if (error || opens_with_word(verdict, "yes"))
        return error;
    return error_new(helper->arena, ERROR_INVALID, "expected that: %s\n  but the judge said: %s", criterion, verdict);
}

struct error *helper_play_user(const struct helper *helper, const char *transcript, const char *goal, const char **out)
{
    const char *system = text_format(
        helper->arena,
        "You play a customer who is talking to an assistant. Your goal: %s\n"
        "Write only the customer's next message, briefly. When the goal is reached, or cannot be, write only DONE.",
        goal);
    struct error *error =
        ask(helper, system, text_format(helper->arena, "<conversation>\n%s</conversation>", transcript), out);
    if (error || !**out || (opens_with_word(*out, "done") && strlen(*out) < strlen("**DONE.** ")))
        *out = NULL;
    return error;
}
