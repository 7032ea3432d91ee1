#include "telephony/worker/parties.h"

#include "base/percent.h"

#include <string.h>
#include <strings.h>

enum { MAX_PARTY_BYTES = 64 };

/* It goes into prompts and templates, so a caller must not be able to write sentences into it. */
static const char *party_in(struct arena *arena, const struct pl *uri)
{
    static const char plain[] = "0123456789+*#().-_abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
    char *text = slice_copy(arena, slice_of_pl(uri)), *user = strchr(text, ':');
    if (!user || (strncasecmp(text, "tel:", 4) != 0 && !strchr(user, '@')))
        return NULL;
    user++;
    user = percent_decode(arena, (struct slice){user, strcspn(user, "@;:")}, false);
    size_t length = strlen(user);
    return length && length <= MAX_PARTY_BYTES && strspn(user, plain) == length ? user : NULL;
}

static const char *party_in_header(struct arena *arena, const struct sip_msg *invite, const char *name)
{
    const struct sip_hdr *header = sip_msg_xhdr(invite, name);
    struct sip_addr address;
    return header && !sip_addr_decode(&address, &header->val) ? party_in(arena, &address.auri) : NULL;
}

json *parties_called(struct arena *arena, const struct sip_msg *invite)
{
    const char *parties[] = {party_in(arena, &invite->ruri), party_in_header(arena, invite, "P-Called-Party-ID"),
                             party_in(arena, &invite->to.auri), party_in_header(arena, invite, "Diversion")};
    json *called = json_new_array(arena);
    for (size_t i = 0; i < COUNT_OF(parties); i++)
        if (parties[i] && !json_has_text(called, parties[i]))
            json_push(arena, called, json_new_text(arena, parties[i]));
    return called;
}

/* From is the caller's own claim, and P-Asserted-Identity the carrier's, which it sends for a hidden number too. */
const char *parties_caller(struct arena *arena, const struct sip_msg *invite)
{
    static const char *const hidden[] = {"anonymous", "restricted", "unavailable", "unknown"};
    const char *claimed = party_in(arena, &invite->from.auri);
    for (size_t i = 0; claimed && i < COUNT_OF(hidden); i++)
        if (strcasecmp(claimed, hidden[i]) == 0)
            return NULL;
    const char *asserted = party_in_header(arena, invite, "P-Asserted-Identity");
    return asserted ? asserted : claimed;
}
