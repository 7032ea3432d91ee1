/* Serves the web console, which is a client of the public API like any other. */
#include "api/console/assets.h"
#include "api/core/route.h"
#include "base/token.h"

#include <string.h>

#define NONCE_MARK "__NONCE__"

/* The nonce is for the style sheets that the component library and the code editor make as they run. */
#define POLICY \
    "default-src 'none'; script-src 'self'; style-src 'self' 'nonce-%s'; img-src 'self' data:; font-src 'self'; " \
    "connect-src 'self'; media-src 'self' blob:; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"

static void serve_page(struct request *request)
{
    struct arena *arena = request->arena;
    const char *page = asset_find("index.html")->plain.data, *mark = strstr(page, NONCE_MARK);
    const char *nonce = token_new_secret(arena, "");
    request_set_header(request, "Content-Security-Policy", text_format(arena, POLICY, nonce));
    request_set_header(request, "Referrer-Policy", "same-origin");
    page = text_format(arena, "%.*s%s%s", (int)(mark - page), page, nonce, mark + strlen(NONCE_MARK));
    exchange_respond(request->exchange, 200, "text/html; charset=utf-8", slice_of(page));
}

/* Each name holds the digest of the file's content. */
static void serve_asset(struct request *request)
{
    asset_reply(request, text_format(request->arena, "assets/%s", request_path_part(request, "file")),
                "public, max-age=31536000, immutable");
}

static const struct route routes[] = {
    {"GET", "/", "The web console", serve_page, .needs_no_key = true},
    {"GET", "/assets/{file}", "A script, style sheet or font of the console", serve_asset, .needs_no_key = true},
};

const struct route_group console_routes = {routes, COUNT_OF(routes)};
