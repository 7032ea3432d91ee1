/*
 * state.forms[AGENT] is {answers, set_aside, prefilled, declined, is_answered, stage, outcome, is_passed_on,
 * is_revisited, doubted_seq, previous}. state.fields holds every form's answers together, and the two statuses are
 * those of the form that was entered last.
 */
#include "agent/form/form.h"
#include "agent/form/progress.h"
#include "agent/form/submission_record.h"
#include "base/clock.h"
#include "conversation/context.h"
#include "conversation/functions/function_calls.h"
#include "tool/cap.h"
#include "tool/claims.h"

enum { MAX_SORTING_PASSES = 8 };

static json *progress_of(const struct turn *turn, const struct form *form)
{
    return json_get(state_get(turn->state, STATE_FORMS), form->agent);
}

static json *member(struct turn *turn, json *object, const char *key)
{
    json *found = json_get(object, key);
    turn_edit_state(turn, STATE_FORMS);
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
    json_set_integer(turn->arena, json_get(turn_edit_state(turn, STATE_FORMS), form->agent), "stage", stage);
    progress_review(turn, form);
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
    struct caller caller = context_of_turn(turn);
    json *context = json_copy(turn->arena, claims_guestless_context(turn->arena, &caller));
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

static const char *submit_status(const struct turn *turn, const struct form *form)
{
    const char *code = json_get_text(json_get(progress_of(turn, form), "outcome"), "code");
    enum form_stage stage = form_stage(turn, form);
    return !form->submit.name                ? NULL
           : stage == FORM_DONE              ? "succeeded"
           : stage == FORM_SUBMITTING        ? "unknown"
           : stage == FORM_AWAITING_APPROVAL ? "awaiting_approval"
           : code                            ? submission_status_of(error_code_from_name(code))
                                             : NULL;
}

struct standing progress_review(struct turn *turn, const struct form *form)
{
    set_skipped_aside(turn, form);
    struct arena *arena = turn->arena;
    const json *progress = progress_of(turn, form), *answers = json_get(progress, "answers");
    const json *context = context_with_answers(turn, form);
    bool is_answered = json_get(progress, "is_answered");
    struct standing standing = {.is_filled = is_answered || (form->has_required && json_count(answers))};
    LIST_EACH (field, form->fields) {
        if (json_get(answers, field->name) || is_skipped(turn, field, context))
            continue;
        standing.is_filled &= !field->is_required;
        if (!standing.next && (field->is_required || !json_get(json_get(progress, "declined"), field->name)))
            standing.next = field;
    }
    enum form_stage stage = form_stage(turn, form);
    bool is_complete = form->submit.name ? stage == FORM_DONE : standing.is_filled;
    bool is_begun = is_answered || stage != FORM_OPEN || json_get(progress, "outcome");
    const char *status = is_complete ? "complete"
                         : is_begun  ? "partial"
                                     : "abandoned",
               *sent = submit_status(turn, form);
    if (!text_equal(sent ? sent : "none", context_submit_status(turn->state)) || stage == FORM_AWAITING_APPROVAL ||
        text_equal(state_text(turn->state, STATE_SUBMIT_STATUS), "awaiting_approval"))
        turn_set_state(turn, STATE_SUBMIT_STATUS, json_new_text(arena, sent));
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

const char *progress_answer(struct turn *turn, const struct form *form, const struct field *field, const json *answer)
{
    const char *refusal = keep_answer(turn, form, field, answer);
    if (!refusal)
        json_set_boolean(turn->arena, progress_of(turn, form), "is_answered", true);
    return refusal;
}

const char *progress_decline(struct turn *turn, const struct form *form, const struct field *field)
{
    if (field->is_required)
        return "is required, so it cannot be declined";
    json *progress = progress_of(turn, form);
    withdraw_answer(turn, form, field);
    json_remove(json_get(progress, "set_aside"), field->name);
    json_set_boolean(turn->arena, member(turn, progress, "declined"), field->name, true);
    return NULL;
}

bool progress_is_sent(const struct turn *turn, const struct form *form)
{
    enum form_stage stage = form_stage(turn, form);
    return form->submit.name ? stage == FORM_SUBMITTING || stage == FORM_DONE
                             : json_get(progress_of(turn, form), "is_passed_on") != NULL;
}

bool progress_is_revisited(const struct turn *turn, const struct form *form)
{
    return json_get(progress_of(turn, form), "is_revisited");
}

static json *replace_progress(struct turn *turn, const struct form *form, const json *progress, const json *answers)
{
    LIST_EACH (field, form->fields)
        withdraw_answer(turn, form, field);
    json *stored = json_set(turn->arena, turn_edit_state(turn, STATE_FORMS), form->agent, progress);
    json_set(turn->arena, stored, "answers", json_copy(turn->arena, answers));
    json_merge(turn->arena, turn_edit_state(turn, STATE_FIELDS), answers);
    return stored;
}

void progress_start_anew(struct turn *turn, const struct form *form)
{
    struct arena *arena = turn->arena;
    json *previous = json_clone(arena, progress_of(turn, form));
    json_remove(previous, "previous");
    json *progress = replace_progress(turn, form, json_new_object(arena), json_get(previous, "prefilled"));
    json_set(arena, progress, "prefilled", json_get(previous, "prefilled"));
    json_set(arena, progress, "previous", previous);
    turn_note_new_task(turn);
}

bool progress_drop_repeat(struct turn *turn, const struct form *form)
{
    const json *previous = json_get(progress_of(turn, form), "previous");
    const struct event *message = turn_last_message(turn, "user");
    int64_t doubted_seq = json_get_integer(previous, "doubted_seq");
    if (!previous || !json_equal(json_get(previous, "answers"), form_answers(turn, form)) ||
        (doubted_seq && message && message->seq > doubted_seq))
        return false;
    json *progress = replace_progress(turn, form, json_copy(turn->arena, previous), json_get(previous, "answers"));
    json_set_integer(turn->arena, progress, "doubted_seq", turn->row.last_seq);
    return true;
}

void form_enter(struct turn *turn, const struct form *form, bool is_by_switch)
{
    if (is_by_switch && progress_is_sent(turn, form))
        json_set_boolean(turn->arena, member(turn, turn_edit_state(turn, STATE_FORMS), form->agent), "is_revisited",
                         true);
    if (!progress_of(turn, form)) {
        json *progress = member(turn, turn_edit_state(turn, STATE_FORMS), form->agent);
        const json *context = context_of_turn(turn).context, *answers = member(turn, progress, "answers");
        LIST_EACH (field, form->fields)
            if (field->source)
                keep_answer(turn, form, field, expression_evaluate(turn->arena, field->source, context));
        set_skipped_aside(turn, form);
        json_set(turn->arena, progress, "prefilled", json_copy(turn->arena, answers));
    }
    progress_review(turn, form);
}

void form_conclude(struct turn *turn, const struct form *form, const json *finished)
{
    struct arena *arena = turn->arena;
    const json *error = json_get(finished, "error"), *outcome = error ? error : json_get(finished, "result");
    if (outcome)
        json_set(arena, progress_of(turn, form), "outcome",
                 error ? error : cap_result(arena, outcome, SUBMISSION_MAX_OUTCOME_BYTES));
    if (error) {
        enum error_code code = error_code_from_name(json_get_text(error, "code"));
        form_set_stage(turn, form, calls_may_have_acted(code) ? FORM_SUBMITTING : FORM_OPEN);
        return;
    }
    form_set_stage(turn, form, FORM_DONE);
    json *completed = json_new_object(arena);
    json_set_text(arena, completed, "agent", form->agent);
    json_set(arena, completed, "fields", json_copy(arena, form_answers(turn, form)));
    if (turn_announce(turn, EVENT_FORM_COMPLETED, completed))
        json_set_boolean(arena, progress_of(turn, form), "is_passed_on", true);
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
    if (stage == FORM_DUE)
        buffer_add_text(prompt,
                        "The form is filled but not sent yet, because the user wrote again. If that changes an "
                        "answer, call save_answers. Otherwise reply to it, and the form is sent after that.\n\n");
    else if (stage == FORM_SUBMITTING)
        buffer_add_text(prompt, "The form was sent, but whether it arrived is unknown, and it will not be sent again. "
                                "Tell the user that this must be checked.\n\n");
    else if (outcome)
        buffer_format(prompt,
                      stage == FORM_DONE
                          ? "The form has been sent, and its answers cannot be changed. The result: %s\n\n"
                          : "Sending the form failed: %s\nTell the user. If they correct an answer or "
                            "want to try again, call save_answers.\n\n",
                      json_print(prompt->arena, outcome).data);
}
