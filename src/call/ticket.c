#include "call/ticket.h"

#include "base/clock.h"
#include "store/vault.h"

#include <string.h>

#define PURPOSE "phone line"

enum { LIFETIME_MS = 10 * MINUTE_MS };

const char *voice_line_path(struct arena *arena, const struct tool_runtime *runtime, const char *conversation_id)
{
    const char *claims = text_format(arena, "%s.%lld", conversation_id, (long long)clock_now_ms() + LIFETIME_MS);
    return text_format(arena, "/v1/lines/%s.%s", claims, vault_sign(arena, runtime->vault, PURPOSE, slice_of(claims)));
}

const char *voice_read_ticket(struct arena *arena, const struct tool_runtime *runtime, const char *ticket)
{
    const char *last_dot = strrchr(ticket, '.');
    if (!last_dot ||
        !vault_verify(arena, runtime->vault, PURPOSE, (struct slice){ticket, last_dot - ticket}, last_dot + 1))
        return NULL;
    char *claims = text_copy(arena, ticket);
    const char *conversation_id = strsep(&claims, ".");
    int64_t expires_at;
    return text_to_integer(strsep(&claims, "."), &expires_at) && clock_now_ms() < expires_at ? conversation_id : NULL;
}
