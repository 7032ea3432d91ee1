/*
 * state.forms[AGENT] is {answers, set_aside, prefilled, declined, is_answered, stage, outcome}. state.fields holds
 * every form's answers together, and state.form_status is that of the form that was entered last.
 */
#include "agent/form/form.h"
#include "base/clock.h"
#include "conversation/context.h"
#include "conversation/functions/function_calls.h"
#include "tool/cap.h"

enum { MAX_OUTCOME_BYTES = 4096, MAX_SORTING_PASSES = 8 };

static json *progress_of(const struct turn *turn, const struct form *form)
{
    return json_get(state_get(turn->state, STATE_FORMS), form->agent);
}

static json *member(struct turn *turn, json *object, const char *key)
{
    json *found = json_get(object, key);
    turn->state_has_changed = true;
    return found ? found : json_set_object(turn->arena, object, key);
}

const json *form_answers(const struct turn *turn, const struct form *form)
{
    return json_get(progress_of(turn, form), "answers");
}

enum form_stage form_stage(const struct turn *turn, const struct form *form)
{
    return (enum form_stage)json_get_integer(progress_of(turn, form), "stage");
}

void form_set_stage(struct turn *turn, const struct form *form, enum form_stage stage)
{
    json_set_integer(turn->arena, progress_of(turn, form), "stage", stage);
    turn->state_has_changed = true;
}

static const json *answer_set_aside(const struct turn *turn, const struct form *form, const struct field *field)
{
    return json_get(json_get(progress_of(turn, form), "set_aside"), field->name);
}

static void withdraw_answer(struct turn *turn, const struct form *form, const struct field *field)
{
    if (json_get(form_answers(turn, form), field->name))
        json_remove(turn_edit_state(turn, STATE_FIELDS), field->name);
    json_remove(member(turn, progress_of(turn, form), "answers"), field->name);
}

static void put_answer(struct turn *turn, const struct form *form, const struct field *field, const json *value)
{
    json *progress = progress_of(turn, form);
    json_set(turn->arena, member(turn, progress, "answers"), field->name, value);
    json_set(turn->arena, turn_edit_state(turn, STATE_FIELDS), field->name, value);
    json_remove(json_get(progress, "set_aside"), field->name);
}

static const json *context_with_answers(struct turn *turn, const struct form *form)
{
    json *context = json_copy(turn->arena, context_of_turn(turn).context);
    json_merge(turn->arena, context, form_answers(turn, form));
    json_set(turn->arena, context, "fields", form_answers(turn, form));
    return context;
}

static bool is_skipped(struct turn *turn, const struct field *field, const json *context)
{
    return field->skip_if && expression_holds(turn->arena, field->skip_if, context);
}

/* An answer that is itself the reason to skip its field comes straight back. Returns whether any has moved. */
static bool sort_answers_once(struct turn *turn, const struct form *form)
{
    const json *context = context_with_answers(turn, form);
    bool has_moved = false;
    LIST_EACH (field, form->fields) {
        const json *answer = json_get(form_answers(turn, form), field->name);
        if (answer && is_skipped(turn, field, context)) {
            json_set(turn->arena, member(turn, progress_of(turn, form), "set_aside"), field->name, answer);
            withdraw_answer(turn, form, field);
            context = context_with_answers(turn, form);
        }
        if (answer_set_aside(turn, form, field) && !is_skipped(turn, field, context)) {
            put_answer(turn, form, field, answer_set_aside(turn, form, field));
            context = context_with_answers(turn, form);
        }
        has_moved |= !answer != !json_get(form_answers(turn, form), field->name);
    }
    return has_moved;
}

/* A skipped field's answer does not count until the field comes back. A condition may read a later field. */
static void set_skipped_aside(struct turn *turn, const struct form *form)
{
    for (size_t pass = 0; pass < MAX_SORTING_PASSES && sort_answers_once(turn, form); pass++)
        continue;
}

struct standing {
    const struct field *next; /* to ask for */
    bool is_complete;
};

static struct standing review(struct turn *turn, const struct form *form)
{
    struct arena *arena = turn->arena;
    const json *progress = progress_of(turn, form), *answers = json_get(progress, "answers");
    const json *context = context_with_answers(turn, form);
    bool is_answered = json_get(progress, "is_answered");
    struct standing standing = {.is_complete = is_answered || (form->has_required && json_count(answers))};
    LIST_EACH (field, form->fields) {
        if (json_get(answers, field->name) || is_skipped(turn, field, context))
            continue;
        standing.is_complete &= !field->is_required;
        if (!standing.next && (field->is_required || !json_get(json_get(progress, "declined"), field->name)))
            standing.next = field;
    }
    const char *status = standing.is_complete ? "complete" : is_answered ? "partial" : "abandoned";
    if (!text_equal(status, state_text(turn->state, STATE_FORM_STATUS)))
        turn_set_state(turn, STATE_FORM_STATUS, json_new_text(arena, status));
    return standing;
}

static const char *keep_answer(struct turn *turn, const struct form *form, const struct field *field,
                               const json *answer)
{
    const json *value = NULL;
    const char *refusal = field_read(turn->arena, field, turn->settings, clock_now_ms(), answer, &value);
    if (!refusal)
        put_answer(turn, form, field, value);
    return refusal;
}

void form_enter(struct turn *turn, const struct form *form)
{
    if (!progress_of(turn, form)) {
        json *progress = member(turn, turn_edit_state(turn, STATE_FORMS), form->agent);
        const json *context = context_of_turn(turn).context, *answers = member(turn, progress, "answers");
        LIST_EACH (field, form->fields)
            if (field->source)
                keep_answer(turn, form, field, expression_evaluate(turn->arena, field->source, context));
        set_skipped_aside(turn, form);
        json_set(turn->arena, progress, "prefilled", json_copy(turn->arena, answers));
    }
    review(turn, form);
}

static const struct field *find_field(const struct form *form, const char *name)
{
    LIST_EACH (field, form->fields)
        if (text_equal(field->name, name))
            return field;
    return NULL;
}

static const char *decline(struct turn *turn, const struct form *form, const struct field *field)
{
    if (field->is_required)
        return "is required, so it cannot be declined";
    json *progress = progress_of(turn, form);
    withdraw_answer(turn, form, field);
    json_remove(json_get(progress, "set_aside"), field->name);
    json_set_boolean(turn->arena, member(turn, progress, "declined"), field->name, true);
    return NULL;
}

/* Returns {field: why it is refused}. */
static json *take_answers(struct turn *turn, const struct form *form, const json *arguments)
{
    static const char unknown[] = "is not a field of this form";
    json *refused = json_new_object(turn->arena);
    JSON_EACH (name, json_get(arguments, "declined")) {
        const struct field *field = find_field(form, json_text(name.value));
        json_set_text(turn->arena, refused, json_text(name.value), field ? decline(turn, form, field) : unknown);
    }
    JSON_EACH (answer, json_get(arguments, "answers")) {
        /* Some models fill every field that they were not told with a null or a blank. */
        if (!slice_trim(json_to_text(turn->arena, answer.value)).length)
            continue;
        const struct field *field = find_field(form, answer.key);
        const char *refusal = field ? keep_answer(turn, form, field, answer.value) : unknown;
        if (refusal)
            json_set_text(turn->arena, refused, answer.key, refusal);
        else
            json_set_boolean(turn->arena, progress_of(turn, form), "is_answered", true);
    }
    return refused;
}

static void describe(struct turn *turn, const struct form *form, struct standing standing, json *result)
{
    struct arena *arena = turn->arena;
    json_set(arena, result, "answers", form_answers(turn, form));
    json_set(arena, result, "form_status", state_get(turn->state, STATE_FORM_STATUS));
    if (standing.next && !standing.is_complete) {
        json_set_text(arena, result, "next_field", standing.next->name);
        json_set(arena, result, "question", json_get(standing.next->config, "question"));
    }
    if (form->submit.name && form_stage(turn, form) >= FORM_SUBMITTING)
        json_set_text(arena, result, "note", "The form was sent earlier. Changes are noted, but it is not sent again.");
}

/* The model wrote its reply before it knew the verdict, so it stands only if the verdict is what it expected. */
static bool reply_stands(const struct turn *turn, const struct form *form, struct standing standing,
                         const char *expected)
{
    if (standing.is_complete)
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
    const json *refused = take_answers(turn, form, arguments);
    set_skipped_aside(turn, form);
    struct standing standing = review(turn, form);
    scope->effects.has_refusal |= json_count(refused) > 0;
    if (form_stage(turn, form) <= FORM_DUE)
        form_set_stage(turn, form, standing.is_complete && !scope->effects.has_refusal ? FORM_DUE : FORM_OPEN);
    scope->effects.is_settled = !json_count(refused);
    scope->effects.reply = NULL;
    if (json_count(refused))
        json_set(turn->arena, result, "refused", refused);
    else if (reply_stands(turn, form, standing, json_get_text(arguments, "next_field")))
        scope->effects.reply = json_get_text(arguments, "reply");
    describe(turn, form, standing, result);
    return NULL;
}

const struct builtin_class form_save_class = {.run = save_answers};

void form_conclude(struct turn *turn, const struct form *form, const json *finished)
{
    struct arena *arena = turn->arena;
    const json *error = json_get(finished, "error"), *outcome = error ? error : json_get(finished, "result");
    if (outcome)
        json_set(arena, progress_of(turn, form), "outcome", cap_result(arena, outcome, MAX_OUTCOME_BYTES));
    if (error) {
        enum error_code code = error_code_from_name(json_get_text(error, "code"));
        form_set_stage(turn, form, calls_may_have_acted(code) ? FORM_SUBMITTING : FORM_OPEN);
        return;
    }
    form_set_stage(turn, form, FORM_DONE);
    json *completed = json_new_object(arena);
    json_set_text(arena, completed, "agent", form->agent);
    json_set(arena, completed, "fields", json_copy(arena, form_answers(turn, form)));
    turn_announce(turn, EVENT_FORM_COMPLETED, completed);
}

void form_add_to_prompt(struct buffer *prompt, const struct turn *turn, const struct form *form)
{
    const json *progress = progress_of(turn, form), *outcome = json_get(progress, "outcome");
    const json *known = json_get(progress, turn->row.context_seq > 1 ? "answers" : "prefilled");
    enum form_stage stage = form_stage(turn, form);
    buffer_format(prompt, "%s\n\n", form->instructions);
    if (json_count(known))
        buffer_format(prompt,
                      "Answered already, unless corrected later: %s\nIf that leaves nothing to ask, call save_answers "
                      "with no answers.\n\n",
                      json_print(prompt->arena, known).data);
    if (stage == FORM_SUBMITTING)
        buffer_add_text(prompt, "The form was sent, but whether it arrived is unknown, and it will not be sent again. "
                                "Tell the user that this must be checked.\n\n");
    else if (outcome)
        buffer_format(prompt,
                      stage == FORM_DONE ? "The form has been sent. The result: %s\n\n"
                                         : "Sending the form failed: %s\nTell the user. If they correct an answer or "
                                           "want to try again, call save_answers.\n\n",
                      json_print(prompt->arena, outcome).data);
}
