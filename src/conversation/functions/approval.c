#include "conversation/functions/approval.h"

#include "base/token.h"
#include "conversation/turn_inner.h"

static const char *const outcome_names[] = {
    [APPROVAL_APPROVED] = "approved", [APPROVAL_DECLINED] = "declined", [APPROVAL_WITHDRAWN] = "withdrawn"};

void approval_repeat(struct turn *turn)
{
    json *shown = json_copy(turn->arena, state_get(turn->state, STATE_APPROVAL));
    json_remove(shown, "terms");
    json_set_text(turn->arena, shown, "agent", turn->row.agent);
    turn_log(turn, EVENT_APPROVAL_REQUESTED, shown);
}

void approval_request(struct turn *turn, const json *call, const char *question, const char *terms)
{
    struct arena *arena = turn->arena;
    json *approval = json_new_object(arena), *bare_call = json_copy(arena, call);
    json_remove(bare_call, "terms");
    json_set_text(arena, approval, "id", token_new_id(arena, "a_"));
    json_set_text(arena, approval, "text", text_copy(arena, question));
    json_set(arena, approval, "call", bare_call);
    json_set_text(arena, approval, "terms", text_copy(arena, terms));
    turn_set_state(turn, STATE_APPROVAL, approval);
    turn->inner->has_news = true;
    approval_repeat(turn);
}

enum remark approval_judge(struct turn *turn, const char *text)
{
    const json *approval = state_get(turn->state, STATE_APPROVAL);
    return remark_classify(text, text_format(turn->arena, "%s %s", json_get_text(json_get(approval, "call"), "name"),
                                             json_get_text(approval, "text")));
}

const json *approval_resolve(struct turn *turn, enum approval_outcome outcome)
{
    struct arena *arena = turn->arena;
    const json *approval = state_get(turn->state, STATE_APPROVAL);
    if (!approval)
        return NULL;
    json *resolved = json_new_object(arena), *call = json_copy(arena, json_get(approval, "call"));
    json_set(arena, resolved, "id", json_get(approval, "id"));
    json_set_boolean(arena, resolved, "approved", outcome == APPROVAL_APPROVED);
    json_set_text(arena, resolved, "outcome", outcome_names[outcome]);
    turn_set_state(turn, STATE_APPROVAL, NULL);
    turn_log(turn, EVENT_APPROVAL_RESOLVED, resolved);
    /* One that was stored without terms matches none, and so is asked again. */
    json_set_text(arena, call, "terms", json_get(approval, "terms") ? json_get_text(approval, "terms") : "unknown");
    return call;
}
