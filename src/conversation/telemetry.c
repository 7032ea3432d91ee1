#include "conversation/telemetry.h"

#include "base/log.h"
#include "base/metrics.h"
#include "conversation/turn_inner.h"
#include "model/preset.h"

METRIC(started, METRIC_COUNTER, "beseda_conversations_started_total", "Conversations that began.", {"agent"});
METRIC(ended, METRIC_COUNTER, "beseda_conversations_ended_total", "Conversations that ended.", {"agent"});
METRIC(running, METRIC_GAUGE, "beseda_turns_running", "Inputs that are being handled.");
METRIC(turn_time, METRIC_HISTOGRAM, "beseda_turn_duration_seconds", "From a message to its whole answer.",
       {"agent", "outcome"});
METRIC(model_time, METRIC_HISTOGRAM, "beseda_model_call_duration_seconds", "One step of a model, with its retries.",
       {"model", "outcome"});
METRIC(first_text_time, METRIC_HISTOGRAM, "beseda_model_first_text_seconds", "From asking a model to its first word.",
       {"model"});
METRIC(fallbacks, METRIC_COUNTER, "beseda_model_fallbacks_total", "Steps that a model left to its fallback.",
       {"model"});
METRIC(tokens, METRIC_COUNTER, "beseda_model_tokens_total", "Tokens; the cached ones are part of the input.",
       {"model", "direction"});
METRIC(cost, METRIC_COUNTER, "beseda_model_cost_total", "The cost of those tokens, by the model's prices.", {"model"});

void telemetry_begin_turn(struct turn *turn)
{
    span_begin_remote(&turn->inner->span, turn->input->is_guest ? NULL : turn->input->traceparent);
    METRIC_ADD(running, 1);
}

void telemetry_withdraw_turn(void)
{
    METRIC_ADD(running, -1);
}

/* A model, a tool or a script may quote the user in its error, so only the store's own words are logged. */
static void log_failure(struct turn *turn, const struct error *error)
{
    struct arena *arena = turn->arena;
    json *fields = json_new_object(arena);
    json_set_text(arena, fields, "conversation", turn->row.id);
    json_set_text(arena, fields, "agent", turn->row.agent);
    json_set_text(arena, fields, "code", error_code_name(error->code));
    json_set_text(arena, fields, "cause", error == turn->inner->error ? NULL : error->message);
    json_set_text(arena, fields, "trace_id", span_trace_id(arena, &turn->inner->span));
    log_fields("warning", "a turn failed", fields);
}

void telemetry_end_turn(struct turn *turn, const struct error *error)
{
    const char *agent = turn->row.agent;
    bool has_started = false, has_answered = false;
    METRIC_ADD(running, -1);
    if (error && error_http_status(error->code) >= 500)
        log_failure(turn, error);
    for (size_t i = turn->inner->journal.first_new; i < turn->inner->journal.events.count; i++) {
        const struct event *event = &turn->inner->journal.events.items[i];
        has_started |= event_is(event, EVENT_STARTED);
        has_answered |= event_is(event, EVENT_TURN_DONE);
        if (event_is(event, EVENT_ENDED))
            METRIC_ADD(ended, 1, agent);
    }
    if (has_started)
        METRIC_ADD(started, 1, turn->row.entry_agent);
    if (has_answered)
        METRIC_ADD(turn_time, span_seconds(&turn->inner->span), agent, error ? error_code_name(error->code) : "ok");
    const struct span_attribute attributes[] = {
        {"gen_ai.agent.name", agent},
        {"gen_ai.conversation.id", turn->row.id},
        {"gen_ai.provider.name", turn->inner->provider ? turn->inner->provider : "beseda"}};
    if (has_started || has_answered)
        span_end(&turn->inner->span,
                 &(struct span_report){SPAN_INTERNAL, "invoke_agent", agent, error, attributes, COUNT_OF(attributes)});
}

void telemetry_begin_model(struct model_watch *watch, struct turn *turn, const struct model *model)
{
    *watch = (struct model_watch){turn, model};
    span_begin(&watch->span, &turn->inner->span);
}

void telemetry_note_text(struct model_watch *watch)
{
    if (watch->first_text_seconds == 0)
        watch->first_text_seconds = span_seconds(&watch->span);
}

/* As the conventions spell it. */
static const char *provider_of(const struct model *model)
{
    static const struct {
        const char *preset, *provider;
    } others[] = {{"responses", "openai"}, {"azure", "azure.ai.openai"}, {"gemini", "gcp.gemini"}};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        if (text_equal(model->preset->name, others[i].preset))
            return others[i].provider;
    return model->preset->name;
}

void telemetry_count_usage(const struct model *model, const struct model_usage *usage)
{
    METRIC_ADD(tokens, (double)usage->input_tokens, model->name, "input");
    METRIC_ADD(tokens, (double)usage->output_tokens, model->name, "output");
    if (usage->cached_tokens)
        METRIC_ADD(tokens, (double)usage->cached_tokens, model->name, "cached");
    if (usage->cost > 0)
        METRIC_ADD(cost, usage->cost, model->name);
}

void telemetry_end_model(const struct model_watch *watch, const struct model_reply *reply, const struct error *error)
{
    const struct model *model = watch->model;
    for (; reply->message.model && model->fallback && !text_equal(model->name, reply->message.model);
         model = model->fallback)
        METRIC_ADD(fallbacks, 1, model->name);
    METRIC_ADD(model_time, span_seconds(&watch->span), model->name, error ? error_code_name(error->code) : "ok");
    if (watch->first_text_seconds > 0)
        METRIC_ADD(first_text_time, watch->first_text_seconds, model->name);
    telemetry_count_usage(model, &reply->usage);
    if (!watch->span.is_recorded)
        return;
    const char *finish = reply->is_cut_off ? "length" : reply->message.calls.count ? "tool_call" : "stop";
    const struct span_attribute attributes[] = {
        {"gen_ai.provider.name", watch->turn->inner->provider = provider_of(model)},
        {"gen_ai.request.model", model->id},
        {"gen_ai.conversation.id", watch->turn->row.id},
        {"gen_ai.response.finish_reasons", error ? NULL : finish, .is_list = true},
        {"gen_ai.usage.input_tokens", .number = reply->usage.input_tokens},
        {"gen_ai.usage.output_tokens", .number = reply->usage.output_tokens},
        {"gen_ai.usage.cache_read.input_tokens", .number = reply->usage.cached_tokens},
        {"gen_ai.usage.cache_creation.input_tokens", .number = reply->usage.cache_write_tokens},
    };
    span_end(&watch->span,
             &(struct span_report){SPAN_CLIENT, "chat", model->id, error, attributes, COUNT_OF(attributes)});
}

void telemetry_cancel_model(const struct model_watch *watch, const struct model_usage *usage)
{
    telemetry_end_model(watch, &(struct model_reply){.usage = *usage}, &(struct error){.code = ERROR_CANCELLED});
}
