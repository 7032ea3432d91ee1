#include "telephony/routing.h"

#include "telephony/trunks.h"

bool routing_falls_to(const struct telephone *telephone, const json *incoming)
{
    return trunks_name_of(telephone, json_text(json_at(json_get(incoming, "trunks"), 0)));
}

struct claim {
    struct route route;
    bool lists_number;
};

/* Several trunks may share a host. One that lists the number comes before one that takes all others. */
static struct claim claim_of(struct arena *arena, struct telephone *telephone, const json *incoming)
{
    struct route best = {.telephone = telephone};
    const json *called = json_get(incoming, "called");
    JSON_EACH (id, json_get(incoming, "trunks")) {
        const char *name = trunks_name_of(telephone, json_text(id.value));
        const struct trunk *trunk = name ? trunk_find(telephone_catalog(telephone), name) : NULL;
        const char *agent = trunk ? trunk_responder(arena, trunk, called) : NULL;
        if (agent)
            return (struct claim){{.telephone = telephone, .trunk = trunk, .agent = agent}, .lists_number = true};
        agent = trunk ? trunk_other_responder(trunk, called) : NULL;
        if (!best.trunk || (agent && !best.agent))
            best = (struct route){.telephone = telephone, .trunk = trunk, .agent = agent};
    }
    return (struct claim){.route = best};
}

/*
 * Workspaces may share a carrier, and one must not get another's calls by listing its numbers. So the default one,
 * whose people own the server, keeps what it answers, and a number that two others list goes to neither.
 */
struct route routing_choose(struct arena *arena, struct telephone *telephone, const json *incoming)
{
    LIST(struct route) listing = {0};
    struct route home = {0}, last = {0};
    size_t workspace_count = 0;
    for (struct sip_listener *listener = sip_process_first_listener(telephone->options.process); listener;
         listener = LIST_NEXT(listener, link)) {
        struct telephone *each = CONTAINER_OF(listener, struct telephone, listener);
        struct claim claim = claim_of(arena, each, incoming);
        if (!claim.route.trunk)
            continue;
        workspace_count++;
        last = claim.route;
        if (text_equal(store_workspace(each->options.runtime->store), DEFAULT_WORKSPACE))
            home = claim.route;
        else if (claim.lists_number)
            LIST_PUSH(arena, listing, claim.route);
    }
    if (workspace_count == 1)
        return last;
    if (home.agent || !listing.count)
        return home;
    if (listing.count == 1)
        return listing.items[0];
    LIST_EACH (route, listing)
        trunks_note_error(route->telephone, route->trunk->name,
                          "a call was refused: another workspace lists its number too, so its URI needs ;workspace=");
    return (struct route){0};
}
