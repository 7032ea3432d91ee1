#include "api/core/traffic.h"

#include "api/core/guest_limits.h"
#include "base/log.h"
#include "base/metrics.h"
#include "conversation/settings.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_BODY_BYTES_IN_ALL = 128 * 1024 * 1024 };

METRIC(answered, METRIC_COUNTER, "beseda_http_requests_total", "Requests; the status is 0 if the client left first.",
       {"method", "route", "status"});
METRIC(under_way, METRIC_GAUGE, "beseda_http_requests_under_way", "Requests that count against --max-requests.");

struct guest {
    int64_t request_count;
    char address[];
};

struct traffic {
    size_t max_requests;
    bool logs_requests;
    size_t request_count, guest_request_count, body_bytes;
    struct map guests; /* those with a request under way */
};

/* A quarter of the connections stay free, so that a refusal can be read and the server can be watched. */
struct traffic *traffic_new(struct arena *arena, const struct api_options *options, const struct server *server)
{
    struct traffic *traffic = ARENA_NEW(arena, struct traffic);
    size_t most = server_max_connections(server) / 4 * 3;
    traffic->max_requests = options->max_requests && options->max_requests < most ? options->max_requests : most;
    traffic->logs_requests = options->logs_requests;
    return traffic;
}

static struct error *admit_guest(struct traffic *traffic, struct request *request)
{
    const char *name = guest_limits_address(request);
    int64_t limit = settings_guest_limit(settings_of(&request->snapshot->catalog), "open_requests");
    struct guest *guest = map_get(&traffic->guests, name);
    if (guest && guest->request_count >= limit)
        return error_new(request->arena, ERROR_RATE_LIMITED,
                         "this address has %lld requests and streams open already; close one", (long long)limit);
    if (!guest) {
        guest = memory_zeroed(sizeof *guest + strlen(name) + 1);
        map_put(&traffic->guests, memcpy(guest->address, name, strlen(name) + 1), guest);
    }
    guest->request_count++;
    traffic->guest_request_count++;
    request->place.guest = guest;
    return NULL;
}

/* Guests leave a quarter of the places to the company's own backends and people. */
static bool has_room(const struct traffic *traffic, const struct request *request)
{
    size_t body_bytes = request->exchange->body.length;
    if (request_is_from_guest(request) &&
        (traffic->guest_request_count >= traffic->max_requests - traffic->max_requests / 4 ||
         (body_bytes && traffic->body_bytes + body_bytes > MAX_BODY_BYTES_IN_ALL / 2)))
        return false;
    return traffic->request_count < traffic->max_requests && traffic->body_bytes + body_bytes <= MAX_BODY_BYTES_IN_ALL;
}

struct error *traffic_admit(struct request *request)
{
    struct traffic *traffic = request->api->home->traffic;
    if (request->compiled->route->is_never_shed)
        return NULL;
    if (!has_room(traffic, request))
        return error_new(request->arena, ERROR_UNAVAILABLE, "the server has too many requests at once; try again");
    struct error *error = request_is_from_guest(request) ? admit_guest(traffic, request) : NULL;
    if (error)
        return error;
    request->place.is_held = true;
    traffic->request_count++;
    traffic->body_bytes += request->exchange->body.length;
    METRIC_ADD(under_way, 1);
    return NULL;
}

/* The route and not the path, and no query: those may hold a customer's id, a search or a token. */
static void log_request(const struct request *request, const char *method, const char *route)
{
    struct arena *arena = arena_new();
    json *fields = json_new_object(arena);
    const char *conversation = request_path_part(request, "conversation");
    json_set_text(arena, fields, "method", method);
    json_set_text(arena, fields, "route", route);
    json_set_integer(arena, fields, "status", request->exchange->status);
    json_set_integer(arena, fields, "duration_ms",
                     loop_now_ms(request->api->options.runtime->loop) - request->place.came_at_ms);
    json_set_text(arena, fields, "conversation", request->exchange->status / 100 == 4 ? NULL : conversation);
    log_fields("info", "request", fields);
    arena_free(arena);
}

void traffic_release(struct request *request)
{
    struct traffic *traffic = request->api->home->traffic;
    const struct route *route = request->compiled ? request->compiled->route : NULL;
    const char *method = route ? route->method : "other", *path = route ? route->path : "other";
    char status[12];
    snprintf(status, sizeof status, "%d", request->exchange->status);
    METRIC_ADD(answered, 1, method, path, status);
    if (traffic->logs_requests)
        log_request(request, method, path);
    if (!request->place.is_held)
        return;
    traffic->request_count--;
    traffic->body_bytes -= request->exchange->body.length;
    METRIC_ADD(under_way, -1);
    struct guest *guest = request->place.guest;
    traffic->guest_request_count -= guest != NULL;
    if (guest && !--guest->request_count) {
        map_remove(&traffic->guests, guest->address);
        free(guest);
    }
}
