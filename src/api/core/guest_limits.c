#include "api/core/guest_limits.h"

#include "api/core/access.h"
#include "conversation/settings.h"

#include <sys/param.h>

static int64_t limit_for(const struct request *request, const char *name)
{
    return settings_guest_limit(settings_of(&request->snapshot->catalog), name);
}

struct error *guest_limits_use(struct request *request, const char *limit)
{
    int64_t per_minute = limit_for(request, limit);
    struct address address = access_subscriber(request);
    int64_t wait_ms = rate_limits_take(request->api->guest_limits, limit, &address, per_minute,
                                       loop_now_ms(request->api->options.runtime->loop));
    if (!wait_ms)
        return NULL;
    return access_ask_to_wait(
        request, wait_ms, text_format(request->arena, "the limit of %lld a minute is used up", (long long)per_minute));
}

struct error *guest_limits_check_rate(struct request *request)
{
    const struct route *route = request->compiled->route;
    if (route->needs_no_key ? !route->guest_limit : !request_is_from_guest(request))
        return NULL;
    return guest_limits_use(request, route->guest_limit ? route->guest_limit : "other_requests");
}

size_t guest_limits_max_body_bytes(const struct request *request)
{
    enum { ESCAPED_CHARACTER_BYTES = 12, ESCAPED_BYTE_BYTES = 6, OTHER_FIELDS_BYTES = 4096 };
    size_t longest = MAX(limit_for(request, "message_length") * ESCAPED_CHARACTER_BYTES,
                         limit_for(request, "parameter_bytes") * ESCAPED_BYTE_BYTES);
    return MIN(longest + OTHER_FIELDS_BYTES, API_MAX_BODY_BYTES);
}

static struct error *check_size(struct request *request, const char *field, size_t size, const char *limit,
                                const char *unit)
{
    int64_t most = limit_for(request, limit);
    if (size <= (size_t)most)
        return NULL;
    return error_at(request->arena,
                    error_new(request->arena, ERROR_TOO_LARGE,
                              "a guest may send at most %lld %s here, by settings.guest_limits.%s", (long long)most,
                              unit, limit),
                    field);
}

struct error *guest_limits_check_body(struct request *request)
{
    if (!request_is_from_guest(request))
        return NULL;
    const json *parameters = json_get(request->body, "call_parameters");
    if (parameters)
        return check_size(request, "call_parameters", json_written_bytes(parameters), "parameter_bytes", "bytes");
    return check_size(request, "text", text_count_characters(json_slice(json_get(request->body, "text"))),
                      "message_length", "characters");
}

const char *guest_limits_address(const struct request *request)
{
    if (!request_is_from_guest(request))
        return NULL;
    struct address address = access_subscriber(request);
    return address_format(request->arena, &address);
}
