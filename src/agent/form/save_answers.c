/* The built-in save_answers. */
#include "agent/form/progress.h"
#include "base/clock.h"
#include "conversation/context.h"

static const struct field *find_field(const struct form *form, const char *name)
{
    LIST_EACH (field, form->fields)
        if (text_equal(field->name, name))
            return field;
    return NULL;
}

/* Some models fill every field that they were not told with a null or a blank. */
static bool is_blank(struct turn *turn, const json *answer)
{
    return !slice_trim(json_to_text(turn->arena, answer)).length;
}

/* Returns {field: why it is refused}. */
static json *take_answers(struct turn *turn, const struct form *form, const json *arguments)
{
    static const char unknown[] = "is not a field of this form";
    json *refused = json_new_object(turn->arena);
    JSON_EACH (name, json_get(arguments, "declined")) {
        const struct field *field = find_field(form, json_text(name.value));
        json_set_text(turn->arena, refused, json_text(name.value),
                      field ? progress_decline(turn, form, field) : unknown);
    }
    JSON_EACH (answer, json_get(arguments, "answers")) {
        const struct field *field = find_field(form, answer.key);
        if (!is_blank(turn, answer.value))
            json_set_text(turn->arena, refused, answer.key,
                          field ? progress_answer(turn, form, field, answer.value) : unknown);
    }
    return refused;
}

/* The same, for a form that has been sent: whatever differs from that is refused. */
static json *find_changes(struct turn *turn, const struct form *form, const json *arguments)
{
    static const char too_late[] = "is not changed, because the form has been sent";
    const json *sent = form_answers(turn, form);
    json *refused = json_new_object(turn->arena);
    JSON_EACH (name, json_get(arguments, "declined"))
        json_set_text(turn->arena, refused, json_text(name.value),
                      json_get(sent, json_text(name.value)) ? too_late : NULL);
    JSON_EACH (answer, json_get(arguments, "answers")) {
        const struct field *field = find_field(form, answer.key);
        const json *value = answer.value;
        if (!field || is_blank(turn, value))
            continue;
        if (field_read(turn->arena, field, turn->settings, clock_now_ms(), answer.value, &value))
            value = answer.value;
        json_set_text(turn->arena, refused, answer.key,
                      json_equal(value, json_get(sent, answer.key)) ? NULL : too_late);
    }
    return refused;
}

/* Other answers from a user who has come back to a form that was sent are another booking, whatever the model says. */
static bool starts_anew(struct turn *turn, const struct form *form, const json *arguments)
{
    if (json_is_true(json_get(arguments, "new")))
        return form_stage(turn, form) == FORM_DONE || progress_is_sent(turn, form);
    return progress_is_revisited(turn, form) && json_count(find_changes(turn, form, arguments));
}

static void describe(struct turn *turn, const struct form *form, struct standing standing, json *result)
{
    struct arena *arena = turn->arena;
    json_set(arena, result, "answers", json_copy(arena, form_answers(turn, form)));
    /* This result is read after the submit, and what came of that is in the prompt. */
    json_set_text(arena, result, "form_status",
                  form_stage(turn, form) == FORM_DUE ? "filled" : context_form_status(turn->state));
    if (standing.next && !standing.is_filled) {
        json_set_text(arena, result, "next_field", standing.next->name);
        json_set(arena, result, "question", json_get(standing.next->config, "question"));
    }
}

/* The model wrote its reply before it knew the verdict, so it stands only if the verdict is what it expected. */
static bool reply_stands(const struct turn *turn, const struct form *form, struct standing standing,
                         const char *expected)
{
    if (standing.is_filled)
        return (!expected || !*expected) && !form->submit.name && form_stage(turn, form) != FORM_OPEN;
    return standing.next && text_equal(standing.next->name, expected);
}

static struct error *save_answers(struct builtin_scope *scope, const struct builtin *builtin, const json *arguments,
                                  json *result)
{
    struct turn *turn = scope->turn;
    const struct form *form = builtin->data;
    if (json_count(json_get(arguments, "answers")) + json_count(json_get(arguments, "declined")) > CONTEXT_MAX_KEYS)
        return error_new(turn->arena, ERROR_INVALID_ARGUMENTS, "there are far more answers than the form has fields");
    const char *note = NULL;
    if (starts_anew(turn, form, arguments)) {
        progress_start_anew(turn, form);
        note = "This is a new form. The earlier one stands as it was sent.";
    }
    bool is_sent = progress_is_sent(turn, form);
    const json *refused = is_sent ? find_changes(turn, form, arguments) : take_answers(turn, form, arguments);
    scope->effects.has_refusal |= json_count(refused) > 0;
    bool is_due = progress_review(turn, form).is_filled && !scope->effects.has_refusal;
    if (is_sent)
        note = "The form was sent earlier, and is not sent again. Tell the user that it cannot be changed here, unless "
               "you have a function for that. For a separate, additional one, call save_answers with new: true.";
    if (is_due && form_stage(turn, form) <= FORM_DUE && progress_drop_repeat(turn, form)) {
        note =
            "Not sent: exactly this was sent before. Ask the user whether they want a second one, and only then call "
            "save_answers with new: true.";
        is_sent = scope->effects.has_refusal = true;
    }
    if (form_stage(turn, form) <= FORM_DUE)
        form_set_stage(turn, form, is_due ? FORM_DUE : FORM_OPEN);
    struct standing standing = progress_review(turn, form);
    scope->effects.is_settled = !json_count(refused);
    scope->effects.reply = NULL;
    if (json_count(refused))
        json_set(turn->arena, result, "refused", refused);
    else if (!is_sent && reply_stands(turn, form, standing, json_get_text(arguments, "next_field")))
        scope->effects.reply = json_get_text(arguments, "reply");
    describe(turn, form, standing, result);
    json_set_text(turn->arena, result, "note", note);
    return NULL;
}

const struct builtin_class form_save_class = {.run = save_answers};
