#include "api/console/assets.h"
#include "api/core/route.h"

/* Any page may load it, also with "crossorigin" or under a policy that asks for leave. */
static void serve_widget(struct request *request)
{
    request_set_header(request, "Access-Control-Allow-Origin", "*");
    request_set_header(request, "Cross-Origin-Resource-Policy", "cross-origin");
    asset_reply(request, "widget.js", "public, max-age=300");
}

static const struct route routes[] = {
    {"GET", "/widget.js", "The chat widget", serve_widget, .needs_no_key = true},
};

const struct route_group widget_routes = {routes, COUNT_OF(routes)};
