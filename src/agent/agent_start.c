#include "agent/agent_start.h"

#include "agent/agent.h"
#include "agent/before_start.h"
#include "conversation/context.h"

struct preparation {
    struct turn *turn;
    const struct agent *agent;
    void (*then)(struct turn *turn);
};

static void finish_preparing(void *data)
{
    const struct preparation *preparation = data;
    if (preparation->agent->form)
        form_enter(preparation->turn, preparation->agent->form, false);
    preparation->then(preparation->turn);
}

void agent_prepare(struct turn *turn, const struct responder *responder, void (*then)(struct turn *turn))
{
    const struct agent *agent = CONTAINER_OF(responder, const struct agent, responder);
    struct preparation *preparation = ARENA_NEW(turn->arena, struct preparation);
    *preparation = (struct preparation){turn, agent, then};
    if (agent->before_start.list.count)
        before_start_run(turn, &agent->before_start, finish_preparing, preparation);
    else
        finish_preparing(preparation);
}

void agent_greet(struct turn *turn, const struct responder *responder)
{
    const struct agent *agent = CONTAINER_OF(responder, const struct agent, responder);
    const json *context = agent->greeting ? context_of_turn(turn).context : NULL;
    struct slice greeting = slice_trim(slice_of(template_render(turn->arena, agent->greeting, context)));
    if (greeting.length && !responder->is_listener)
        turn_log_message(turn, "assistant", greeting);
    turn_finish(turn, NULL);
}
