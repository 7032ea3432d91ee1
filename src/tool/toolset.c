#include "tool/toolset.h"

#include "base/map.h"
#include "tool/auth.h"
#include "tool/failure_limit.h"

/* One for each tool, in their order, so that the model's list does not depend on which server answers first. */
struct toolset_part {
    struct tool_listing listing;
    struct toolset *toolset;
};

static void offer(struct toolset *toolset, struct function *function)
{
    toolset->may_change |= function->condition || function->rules.max_failures;
    if ((toolset->includes_hidden || function_is_offered(toolset->arena, function, toolset->caller)) &&
        !(toolset->lacks_approver && function->question))
        LIST_PUSH(toolset->arena, toolset->functions.list, function);
}

/* A name stays with the function that the owner configured, or else with the earlier tool. */
static void offer_listed(struct toolset *toolset, struct tool_listing *listing, struct map *owners)
{
    struct arena *arena = toolset->arena;
    LIST_EACH (function, listing->functions.list) {
        const char *name = (*function)->signature.name;
        const struct tool *owner = map_get(owners, name);
        if (owner && !toolset->includes_hidden) {
            error_append(&listing->failures,
                         error_new(arena, ERROR_CONFLICT,
                                   "%s is left out, since the tool %s has that name too; give one of them a prefix",
                                   name, owner->name));
        } else {
            map_put(owners, name, (void *)listing->tool);
            offer(toolset, *function);
        }
    }
    if (listing->failures && listing->failures->code == ERROR_AUTH_REQUIRED) {
        toolset->sign_ins = toolset->sign_ins ? toolset->sign_ins : json_new_array(arena);
        json_push(arena, toolset->sign_ins, auth_sign_in(arena, toolset->runtime, listing->tool, toolset->caller));
    }
    error_append(&toolset->failures, error_prefix(arena, listing->failures, "the tool %s", listing->tool->name));
}

/* Without the counts everything is offered, and the dispatcher still refuses. */
static void drop_exhausted(void *data, struct error *error)
{
    struct toolset *toolset = data;
    size_t kept = 0;
    toolset->locked_out = json_new_array(toolset->arena);
    LIST_EACH (function, toolset->functions.list) {
        if (error || !(*function)->rules.max_failures || failure_tally_left(toolset->tally, *function))
            toolset->functions.list.items[kept++] = *function;
        else
            json_push(toolset->arena, toolset->locked_out, json_new_text(toolset->arena, (*function)->signature.name));
    }
    toolset->functions.list.count = kept;
    task_defer(&toolset->task, toolset->runtime->loop, toolset->on_ready, toolset->user);
}

static void check_failures(struct toolset *toolset)
{
    bool has_limit = false;
    LIST_EACH (function, toolset->functions.list)
        has_limit |= failure_limit_applies(*function, toolset->caller);
    if (!has_limit || toolset->includes_hidden) {
        toolset->on_ready(toolset->user);
        return;
    }
    toolset->tally = ARENA_NEW(toolset->arena, struct failure_tally);
    *toolset->tally = (struct failure_tally){.arena = toolset->arena,
                                             .runtime = toolset->runtime,
                                             .caller = toolset->caller,
                                             .on_done = drop_exhausted,
                                             .user = toolset};
    failure_tally_read(toolset->tally);
}

static void gather(struct toolset *toolset)
{
    struct map owners = {0};
    if (toolset->parts)
        LIST_EACH (tool, toolset->tools.list)
            LIST_EACH (function, (*tool)->functions.list)
                map_put(&owners, (*function)->signature.name, (void *)*tool);
    LIST_EACH (tool, toolset->tools.list) {
        size_t i = tool - toolset->tools.list.items;
        LIST_EACH (function, (*tool)->functions.list)
            offer(toolset, *function);
        if (toolset->parts && toolset->parts[i].toolset)
            offer_listed(toolset, &toolset->parts[i].listing, &owners);
    }
    map_clear(&owners);
    check_failures(toolset);
}

static void on_parts_finished(void *data);

static void finish_part(struct toolset *toolset)
{
    if (!--toolset->unfinished_parts)
        task_defer(&toolset->task, toolset->runtime->loop, on_parts_finished, toolset);
}

void tool_listing_finish(struct tool_listing *listing)
{
    finish_part(CONTAINER_OF(listing, struct toolset_part, listing)->toolset);
}

static void start_listing(struct toolset *toolset, size_t index, bool is_patient)
{
    const struct tool *tool = toolset->tools.list.items[index];
    if (!toolset->parts)
        toolset->parts = ARENA_ARRAY(toolset->arena, struct toolset_part, toolset->tools.list.count);
    struct toolset_part *part = &toolset->parts[index];
    *part = (struct toolset_part){{toolset->arena, toolset->runtime, tool, toolset->caller, is_patient}, toolset};
    toolset->unfinished_parts++;
    tool->kind->list(&part->listing);
}

/* A slow server is worth waiting for only when no other has the wanted function. */
static bool should_wait_longer(const struct toolset *toolset)
{
    bool has_provisional = false;
    for (size_t i = 0; toolset->wanted && toolset->parts && i < toolset->tools.list.count; i++) {
        if (functions_find(&toolset->parts[i].listing.functions, toolset->wanted))
            return false;
        has_provisional |= toolset->parts[i].listing.is_provisional;
    }
    return has_provisional;
}

static void on_parts_finished(void *data)
{
    struct toolset *toolset = data;
    if (!should_wait_longer(toolset)) {
        gather(toolset);
        return;
    }
    toolset->unfinished_parts = 1;
    for (size_t i = 0; i < toolset->tools.list.count; i++)
        if (toolset->parts[i].listing.is_provisional)
            start_listing(toolset, i, true);
    finish_part(toolset);
}

/* Spares a single call the asking of servers, and the checking of a thousand functions that it does not want. */
static bool offer_wanted(struct toolset *toolset)
{
    bool is_configured = false;
    LIST_EACH (tool, toolset->tools.list) {
        struct function *function = toolset->wanted ? functions_find(&(*tool)->functions, toolset->wanted) : NULL;
        if (function)
            offer(toolset, function);
        is_configured |= function != NULL;
    }
    return is_configured;
}

static bool is_out_of_reach(const struct toolset *toolset, const struct tool *tool)
{
    bool lacks_customer = text_equal(json_get_text(tool->config, "access"), "personal") &&
                          !json_get(toolset->caller->trusted, "customer_id");
    return !toolset->includes_hidden && (lacks_customer || !auth_admits(tool, toolset->caller));
}

void toolset_open(struct toolset *toolset)
{
    if (offer_wanted(toolset)) {
        task_defer(&toolset->task, toolset->runtime->loop, toolset->on_ready, toolset->user);
        return;
    }
    toolset->unfinished_parts = 1;
    LIST_EACH (tool, toolset->tools.list)
        if ((*tool)->kind->list && !is_out_of_reach(toolset, *tool))
            start_listing(toolset, tool - toolset->tools.list.items, toolset->includes_hidden && !toolset->wanted);
    finish_part(toolset);
}

struct error *functions_not_found(struct arena *arena, const struct functions *functions, const char *name)
{
    struct suggestion suggestion = {.typed = name};
    LIST_EACH (function, functions->list)
        suggestion_offer(&suggestion, (*function)->signature.name);
    return error_new(arena, ERROR_UNKNOWN_FUNCTION, "there is no function \"%s\"; %s", name,
                     suggestion.best ? text_format(arena, "did you mean %s?", suggestion.best)
                                     : "use only those that are listed");
}

struct error *toolset_find(const struct toolset *toolset, const struct function **out)
{
    struct arena *arena = toolset->arena;
    *out = functions_find(&toolset->functions, toolset->wanted);
    if (!*out && !toolset->failures)
        return functions_not_found(arena, &toolset->functions, toolset->wanted);
    if (!*out)
        return error_new(arena, toolset->failures->code, "there is no function \"%s\" now; %s", toolset->wanted,
                         error_describe(arena, toolset->failures));
    LIST_EACH (other, toolset->functions.list)
        if (*other != *out && text_equal((*other)->signature.name, toolset->wanted))
            return error_new(arena, ERROR_CONFLICT, "the tools %s and %s both have a function %s; name the tool too",
                             (*out)->tool->name, (*other)->tool->name, toolset->wanted);
    return NULL;
}
