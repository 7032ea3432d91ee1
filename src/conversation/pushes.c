#include "conversation/pushes.h"

#include "base/clock.h"
#include "base/token.h"
#include "conversation/conversation.h"
#include "conversation/handover/responder.h"
#include "conversation/turn_inner.h"
#include "work/queue.h"

#include <string.h>

#define PUSH_WORK "push"

enum { MAX_NAME_BYTES = 200, MAX_DAYS_AHEAD = 366 };

static void drop(struct turn *turn, const char *push)
{
    json_remove(turn_edit_state(turn, STATE_PUSHES), push);
}

static const json *find(const struct turn *turn)
{
    return json_get(state_get(turn->state, STATE_PUSHES), json_get_text(turn->input->fields, "push"));
}

static struct error *check_taker(struct turn *turn)
{
    const struct responder *responder;
    struct error *error = responder_find(turn, turn->row.agent, &responder);
    if (!error && !responder->class->takes_events)
        return error_new(turn->arena, ERROR_CONFLICT,
                         "only a scenario takes events, and an agent has the conversation");
    return error;
}

static void raise_event(struct turn *turn, const char *name, const json *data)
{
    json *logged = json_new_object(turn->arena);
    json_set_text(turn->arena, logged, "name", name);
    json_set(turn->arena, logged, "data", data);
    turn_log(turn, EVENT_RECEIVED, logged);
    if (check_taker(turn))
        turn_finish(turn, NULL);
    else
        responder_prompt(
            turn, &(struct cue){.kind = CUE_EVENT, .event = name, .data = data ? data : json_new_object(turn->arena)});
}

static void begin_event(struct turn *turn)
{
    struct error *error = check_taker(turn);
    if (error)
        turn_refuse(turn, error);
    else
        raise_event(turn, json_get_text(turn->input->fields, "name"), json_get(turn->input->fields, "data"));
}

const struct input_kind input_event = {.begin = begin_event};

static void begin_link(struct turn *turn)
{
    const json *push = find(turn), *data = json_get(turn->input->fields, "data");
    struct error *error = push && !json_get(push, "at")
                              ? check_taker(turn)
                              : error_new(turn->arena, ERROR_NOT_FOUND, "there is no such link");
    if (error)
        turn_refuse(turn, error);
    else
        raise_event(turn, json_get_text(push, "name"), data ? data : json_get(push, "data"));
}

const struct input_kind input_link = {.begin = begin_link};

/* It leaves the state with the commit of its turn, so an attempt that is repeated finds nothing. */
static void begin_due(struct turn *turn)
{
    const json *push = find(turn);
    if (!push) {
        turn_finish(turn, NULL);
        return;
    }
    drop(turn, json_get_text(turn->input->fields, "push"));
    raise_event(turn, json_get_text(push, "name"), json_get(push, "data"));
}

static const struct input_kind input_due = {.begin = begin_due};

static size_t count_pushes(const struct turn *turn, bool are_timed, const char **oldest)
{
    size_t count = 0;
    JSON_EACH (push, state_get(turn->state, STATE_PUSHES))
        if ((json_get(push.value, "at") != NULL) == are_timed && !count++)
            *oldest = push.key;
    return count;
}

bool pushes_are_awaited(const struct turn *turn)
{
    return count_pushes(turn, true, &(const char *){NULL});
}

static struct error *add(struct turn *turn, const char *name, const json *data, const json *at, const char **id)
{
    struct arena *arena = turn->arena;
    if (!name || !*name || strlen(name) > MAX_NAME_BYTES || (data && json_written_bytes(data) > PUSH_MAX_DATA_BYTES))
        return error_new(arena, ERROR_INVALID, "an event needs a name of up to %d bytes, and may have %d bytes of data",
                         MAX_NAME_BYTES, PUSH_MAX_DATA_BYTES);
    const char *key = token_new_secret(arena, "");
    json *push = json_set_object(arena, turn_edit_state(turn, STATE_PUSHES), key);
    json_set_text(arena, push, "name", text_copy(arena, name));
    json_set(arena, push, "data", json_is_nothing(data) ? NULL : json_clone(arena, data));
    json_set(arena, push, "at", at);
    *id = text_format(arena, "%s.%s", turn->row.id, key);
    return NULL;
}

struct error *push_make_link(struct turn *turn, const char *name, const json *data, const char **id)
{
    const char *oldest = NULL;
    struct error *error = add(turn, name, data, NULL, id);
    if (count_pushes(turn, false, &oldest) > PUSHES_MAX)
        drop(turn, oldest);
    return error;
}

struct scheduled {
    struct dialog *dialog;
    struct work_row row;
};

static void write_work(struct transaction *transaction, void *scheduled)
{
    work_rows_add(transaction, &((struct scheduled *)scheduled)->row);
}

static void wake(void *data)
{
    const struct scheduled *scheduled = data;
    if (scheduled->dialog->pushes)
        work_queue_wake(scheduled->dialog->pushes);
}

struct error *push_schedule(struct turn *turn, const char *name, const json *data, int64_t at_ms, const char **id)
{
    struct arena *arena = turn->arena;
    int64_t now = clock_now_ms();
    if (count_pushes(turn, true, &(const char *){NULL}) >= PUSHES_MAX ||
        at_ms > now + ((int64_t)MAX_DAYS_AHEAD * DAY_MS))
        return error_new(arena, ERROR_INVALID, "a conversation may wait for %d events, each within %d days", PUSHES_MAX,
                         MAX_DAYS_AHEAD);
    at_ms = at_ms < now ? now : at_ms;
    struct error *error = add(turn, name, data, json_new_integer(arena, at_ms), id);
    if (error)
        return error;
    struct scheduled *scheduled = ARENA_NEW(arena, struct scheduled);
    *scheduled = (struct scheduled){.dialog = turn->inner->conversation->dialog,
                                    .row = {.kind = PUSH_WORK,
                                            .id = *id,
                                            .lane = PUSH_WORK,
                                            .conversation = turn->row.id,
                                            .is_repeatable = true,
                                            .due_at = at_ms,
                                            .gives_up_at = at_ms + (7LL * DAY_MS)}};
    turn_write_with_log(turn, (struct side_write){.run = write_work, .on_stored = wake, .data = scheduled});
    return NULL;
}

bool push_read_id(struct arena *arena, const char *id, const char **conversation_id, const char **push)
{
    const char *dot = id ? strchr(id, '.') : NULL;
    if (dot) {
        *conversation_id = slice_copy(arena, (struct slice){id, dot - id});
        *push = dot + 1;
    }
    return dot;
}

/* Its item of work stays, and finds nothing when it is due. */
void push_cancel(struct turn *turn, const char *id)
{
    const char *conversation_id, *push;
    if (push_read_id(turn->arena, id, &conversation_id, &push))
        drop(turn, push);
}

static void on_raised(void *attempt, const json *answer, const struct error *error)
{
    bool is_over = answer || error->code == ERROR_NOT_FOUND || error->code == ERROR_CONVERSATION_ENDED;
    work_attempt_finish(attempt, (struct work_outcome){.verdict = is_over ? WORK_DONE : WORK_RETRY,
                                                       .error = is_over ? NULL : error->message});
}

static void start_attempt(void *dialog, struct work_attempt *attempt, [[maybe_unused]] const void *loaded)
{
    struct arena *arena = attempt->arena;
    json *fields = json_new_object(arena);
    struct dialog_input *input = ARENA_NEW(arena, struct dialog_input);
    *input = (struct dialog_input){
        .kind = &input_due, .conversation_id = "", .fields = fields, .on_done = on_raised, .user = attempt};
    const char *push = "";
    push_read_id(arena, attempt->row.id, &input->conversation_id, &push);
    json_set_text(arena, fields, "push", push);
    dialog_submit(dialog, input);
}

static void record_nothing([[maybe_unused]] struct transaction *transaction,
                           [[maybe_unused]] const struct work_row *row,
                           [[maybe_unused]] const struct work_outcome *outcome)
{
}

struct work_queue *pushes_start(struct dialog *dialog)
{
    static const struct work_kind kind = {.name = PUSH_WORK,
                                          .title = "the scenarios' events",
                                          .attempts_per_lane = 32,
                                          .start = start_attempt,
                                          .record = record_nothing};
    return work_queue_start(dialog->runtime->scheduler, dialog->runtime->store, &kind, dialog);
}
