#include "model/request.h"

#include "model/api.h"

/* Reasoning is for the model that wrote it alone, and an edit can give that model's name to another. */
static struct model_message adapt_message(struct arena *arena, const struct model *model,
                                          const struct renamings *renamings, const struct model_message *message)
{
    bool is_own = text_equal(message->model, model->name) &&
                  text_equal(json_get_text(message->reasoning, "author"), model->fingerprint);
    struct model_message adapted = {message->role, message->text, .reasoning = is_own ? message->reasoning : NULL,
                                    .call_id = message->call_id};
    LIST_EACH (call, message->calls) {
        struct model_tool_call renamed = declaration_rename_call(arena, model->preset, renamings, *call);
        renamed.extra = is_own ? call->extra : NULL;
        LIST_PUSH(arena, adapted.calls, renamed);
    }
    return adapted;
}

struct renamings request_write(struct arena *arena, const struct model *model, const struct model_request *request,
                               struct buffer *body)
{
    struct arena *scratch = arena_new();
    struct model_request adapted = {request->system, .forbids_calls = request->forbids_calls};
    struct renamings renamings = {0};
    json *tools = request->tools.count ? json_new_array(scratch) : NULL;
    LIST_EACH (tool, request->tools) {
        const struct declaration *declaration = declaration_of(model, *tool);
        json_push(scratch, tools, json_new_raw(scratch, declaration->text));
        if (declaration->name != declaration->own_name || json_count(declaration->own_keys))
            LIST_PUSH(arena, renamings.list, declaration);
    }
    LIST_EACH (message, request->messages)
        LIST_PUSH(scratch, adapted.messages, adapt_message(scratch, model, &renamings, message));
    json *rendered = model->preset->api->render(scratch, model, &adapted, tools);
    JSON_EACH (option, json_get(model->config, "options")) {
        if (json_is_nothing(option.value))
            json_remove(rendered, option.key);
        else
            json_set(scratch, rendered, option.key, option.value);
    }
    json_write(body, rendered);
    arena_free(scratch);
    return renamings;
}

void request_sign_reasoning(struct arena *arena, const struct model *model, struct model_message *reply)
{
    bool has_private_data = reply->reasoning;
    LIST_EACH (call, reply->calls)
        has_private_data = has_private_data || call->extra;
    if (!has_private_data)
        return;
    json *reasoning = json_new_object(arena);
    json_merge(arena, reasoning, reply->reasoning);
    json_set_text(arena, reasoning, "author", model->fingerprint);
    reply->reasoning = reasoning;
}

void request_restore_calls(struct arena *arena, const struct renamings *renamings, struct model_message *reply)
{
    LIST_EACH (call, reply->calls) {
        const char *declared_name = call->name;
        LIST_EACH (declaration, renamings->list)
            if (text_equal((*declaration)->name, declared_name))
                declaration_restore_call(arena, *declaration, call);
    }
}

const struct model_request *request_clone(struct arena *arena, const struct model_request *request)
{
    struct model_request *clone = ARENA_NEW(arena, struct model_request);
    *clone = (struct model_request){text_copy(arena, request->system), .forbids_calls = request->forbids_calls};
    LIST_EACH (tool, request->tools)
        LIST_PUSH(arena, clone->tools, *tool);
    LIST_EACH (message, request->messages) {
        struct model_message copy = {message->role,
                                     {slice_copy(arena, message->text), message->text.length},
                                     .model = text_copy(arena, message->model),
                                     .reasoning = json_clone(arena, message->reasoning),
                                     .call_id = text_copy(arena, message->call_id)};
        LIST_EACH (call, message->calls)
            LIST_PUSH(arena, copy.calls,
                      (struct model_tool_call){text_copy(arena, call->id), text_copy(arena, call->name),
                                               text_copy(arena, call->arguments), json_clone(arena, call->extra)});
        LIST_PUSH(arena, clone->messages, copy);
    }
    return clone;
}
