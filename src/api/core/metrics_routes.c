#include "api/core/route.h"
#include "base/metrics.h"
#include "store/room.h"

static void report_metrics(struct request *request)
{
    struct buffer text = {0};
    store_room(request->api->options.runtime->store); /* brings its gauge up to date */
    metrics_write(&text);
    exchange_respond(request->exchange, 200, "text/plain; version=0.0.4; charset=utf-8", buffer_slice(&text));
    buffer_free(&text);
}

static const struct route routes[] = {
    {"GET", "/metrics", "This process's figures, in Prometheus's text format", report_metrics, .scope = SCOPE_METRICS,
     .is_for_server = true, .is_never_shed = true},
};

const struct route_group metrics_routes = {routes, COUNT_OF(routes)};
