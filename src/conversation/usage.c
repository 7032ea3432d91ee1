#include "conversation/usage.h"

#include <math.h>

json *usage_of_reply(struct arena *arena, const struct model_reply *reply)
{
    static const double cost_precision = 1e9;
    json *usage = json_new_object(arena);
    json_set_integer(arena, usage, "input_tokens", reply->input_tokens);
    json_set_integer(arena, usage, "cached_tokens", reply->cached_tokens);
    json_set_integer(arena, usage, "output_tokens", reply->output_tokens);
    if (reply->cost > 0)
        json_set(arena, usage, "cost", json_new_number(arena, round(reply->cost * cost_precision) / cost_precision));
    return usage;
}

static void add_usage(struct model_reply *sum, const json *usage)
{
    sum->input_tokens += json_get_integer(usage, "input_tokens");
    sum->cached_tokens += json_get_integer(usage, "cached_tokens");
    sum->output_tokens += json_get_integer(usage, "output_tokens");
    sum->cost += json_number(json_get(usage, "cost"));
}

json *usage_of_turn(struct turn *turn, size_t first_event)
{
    struct model_reply sum = {0};
    bool has_any = turn->side_usages.count;
    LIST_EACH (usage, turn->side_usages)
        add_usage(&sum, *usage);
    for (size_t i = first_event; i < turn->journal.events.count; i++) {
        if (!event_is(&turn->journal.events.items[i], EVENT_MODEL_FINISHED))
            continue;
        add_usage(&sum, json_get(turn->journal.events.items[i].data, "usage"));
        has_any = true;
    }
    return has_any ? usage_of_reply(turn->arena, &sum) : NULL;
}
