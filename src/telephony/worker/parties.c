#include "telephony/worker/parties.h"

#include "base/percent.h"

#include <string.h>
#include <strings.h>

enum { MAX_PARTY_BYTES = 64, MAX_HEADERS = 64, MAX_NAME_BYTES = 100, MAX_VALUE_BYTES = 1024, SUBSCRIBER_DIGITS = 7 };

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
static const char *identity_of(struct arena *arena, const struct sip_msg *invite)
{
    const char *asserted = party_in_header(arena, invite, "P-Asserted-Identity");
    return asserted ? asserted : party_in(arena, &invite->from.auri);
}

static bool header_has(struct arena *arena, const struct sip_msg *invite, const char *name, const char *part)
{
    const struct sip_hdr *header = sip_msg_xhdr(invite, name);
    return header && strcasestr(slice_copy(arena, slice_of_pl(&header->val)), part);
}

/* RFC 3323 and 3325, and the draft before them that many a PBX still follows. */
static bool is_hidden(struct arena *arena, const struct sip_msg *invite)
{
    static const char *const names[] = {"anonymous", "restricted", "unavailable", "unknown"};
    const char *claimed = party_in(arena, &invite->from.auri);
    for (size_t i = 0; claimed && i < COUNT_OF(names); i++)
        if (strcasecmp(claimed, names[i]) == 0)
            return true;
    return header_has(arena, invite, "Privacy", "id") || header_has(arena, invite, "Privacy", "user") ||
           header_has(arena, invite, "Remote-Party-ID", "privacy=full");
}

const char *parties_caller(struct arena *arena, const struct sip_msg *invite)
{
    return is_hidden(arena, invite) ? NULL : identity_of(arena, invite);
}

static bool is_about_call(const char *name)
{
    static const char *const names[] = {"User-to-User", "Diversion", "History-Info", "Referred-By", "Subject"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (strcasecmp(name, names[i]) == 0)
            return true;
    return strncasecmp(name, "X-", 2) == 0;
}

json *parties_headers(struct arena *arena, const struct sip_msg *invite)
{
    struct slice hidden = slice_of(is_hidden(arena, invite) ? identity_of(arena, invite) : NULL);
    const char *hidden_end =
        hidden.length >= SUBSCRIBER_DIGITS ? hidden.data + hidden.length - SUBSCRIBER_DIGITS : NULL;
    json *headers = json_new_object(arena);
    for (const struct le *item = invite->hdrl.head; item && json_count(headers) < MAX_HEADERS; item = item->next) {
        const struct sip_hdr *header = item->data;
        const char *name = text_excerpt(arena, slice_of_pl(&header->name), MAX_NAME_BYTES);
        const char *value = slice_copy(arena, slice_of_pl(&header->val)), *earlier = json_get_text(headers, name);
        if (!is_about_call(name) || (hidden_end && strstr(value, hidden_end)))
            continue;
        value = earlier ? text_format(arena, "%s, %s", earlier, value) : value;
        json_set_text(arena, headers, name, text_excerpt(arena, slice_of(value), MAX_VALUE_BYTES));
    }
    return json_count(headers) ? headers : NULL;
}
