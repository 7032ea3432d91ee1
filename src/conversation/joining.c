#include "conversation/joining.h"

#include "conversation/turn_inner.h"

struct joined {
    struct turn *turn;
    struct dialog_input *input;
    const struct error *refusal;
};

static bool is_open(const struct turn *turn)
{
    return turn && !turn->inner->load.arena && turn->row.is_running && !turn->inner->answer &&
           !turn->inner->journal.failure;
}

json *joining_answer(struct turn *turn)
{
    json *answer = json_new_object(turn->arena);
    json_set_array(turn->arena, answer, "messages");
    json_set_array(turn->arena, answer, "actions");
    json_set_text(turn->arena, answer, "agent", turn->row.agent);
    json_set_text(turn->arena, answer, "status", "active");
    return answer;
}

/* The turn's own last commit comes after this one, so the turn is still there. */
static void on_stored(void *data, const struct error *error)
{
    static const struct error lost = {
        .code = ERROR_UNAVAILABLE, .message = "the turn that it joined was not stored; try again", .pointer = ""};
    const struct joined *joined = data;
    error = error ? &lost : joined->refusal;
    joined->input->on_done(joined->input->user, error ? NULL : joining_answer(joined->turn), error);
}

bool joining_try(struct turn *turn, struct dialog_input *input)
{
    if (!input->kind->join || !is_open(turn))
        return false;
    struct joined *joined = ARENA_NEW(turn->arena, struct joined);
    *joined = (struct joined){.turn = turn, .input = input, .refusal = input->kind->join(turn, input->fields)};
    turn_commit(turn, on_stored, joined);
    return true;
}

void joining_apply_remote(struct turn *turn, const struct input_kind *kind, const json *fields)
{
    if (is_open(turn) && !kind->join(turn, fields))
        turn_commit(turn, NULL, NULL);
}
