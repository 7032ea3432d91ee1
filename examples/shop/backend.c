/*
 * The example shop's own API and page, standing in for those that you already have.
 * Usage: example-shop HOST:PORT [BESEDA_URL PUBLISHABLE_KEY]
 */
#include "base/json.h"
#include "base/token.h"
#include "net/server.h"
#include "net/url.h"

#include <signal.h>
#include <sodium.h>
#include <stdio.h>
#include <string.h>

static const char first_orders[] =
    "[{\"id\": \"1042\", \"customer\": \"anna\", \"item\": \"electric kettle\", \"status\": \"shipped\","
    "  \"location\": \"the sorting centre in Kazan\", \"arrives\": \"in 2 days\"},"
    " {\"id\": \"1043\", \"customer\": \"anna\", \"item\": \"green tea\", \"status\": \"being packed\","
    "  \"location\": \"the warehouse in Moscow\", \"arrives\": \"in 5 days\"},"
    " {\"id\": \"2001\", \"customer\": \"boris\", \"item\": \"samovar\", \"status\": \"delivered\","
    "  \"location\": \"the pick-up point in Tula\", \"arrives\": \"arrived yesterday\"}]";

#define PAGE \
    "<!doctype html><html lang=en><meta name=viewport content='width=device-width'><title>The example shop</title>\n" \
    "<body style='font: 18px/1.5 system-ui; max-width: 36em; margin: 10vh auto; padding: 0 1em'>\n" \
    "<h1>The example shop</h1>\n" \
    "<p>Open the chat in the corner, and ask where order 1042 is, or what a samovar costs.\n" \
    "<script src='%s/widget.js' data-key='%s' data-agent='shop' data-title='The example shop'\n" \
    "  data-actions='{\"get_order\": \"Looked up the order\", \"query_catalog\": \"Searched the catalogue\"}'\n" \
    "  async></script>\n"

enum { MAX_TRIES = 3 };

struct shop {
    const char *page;
    struct arena *arena;
    json *orders;
    json *challenges; /* the latest of each order: {id, code, tries} */
};

static void reply(struct exchange *exchange, int status, const json *body)
{
    exchange_respond(exchange, status, "application/json", json_print(exchange->arena, body));
}

static void refuse(struct exchange *exchange, int status, const char *reason)
{
    json *body = json_new_object(exchange->arena);
    json_set_text(exchange->arena, body, "error", reason);
    reply(exchange, status, body);
}

static void send_code(struct shop *shop, struct exchange *exchange, const json *order)
{
    json *challenge = json_set_object(shop->arena, shop->challenges, json_get_text(order, "id")),
         *body = json_new_object(exchange->arena);
    json_set_text(shop->arena, challenge, "code", text_format(shop->arena, "%06u", randombytes_uniform(1000000)));
    json_set(shop->arena, challenge, "customer", json_get(order, "customer"));
    json_set(exchange->arena, body, "challenge",
             json_set_text(shop->arena, challenge, "id", token_new_secret(shop->arena, "")));
    json_set_boolean(exchange->arena, body, "sent", true);
    printf("SMS to %s: your code is %s\n", json_get_text(order, "customer"), json_get_text(challenge, "code"));
    fflush(stdout);
    reply(exchange, 200, body);
}

/* A code works once, and stands three tries. */
static void check_code(struct shop *shop, struct exchange *exchange, const char *id)
{
    json *body = json_new_object(exchange->arena);
    json_set_boolean(exchange->arena, body, "valid", false);
    JSON_EACH (challenge, shop->challenges) {
        int64_t tries = json_get_integer(challenge.value, "tries");
        if (!text_equal(json_get_text(challenge.value, "id"), id) || tries >= MAX_TRIES)
            continue;
        bool is_right =
            text_equal(json_get_text(challenge.value, "code"), url_query_get(exchange->arena, exchange->query, "code"));
        json_set_integer(shop->arena, challenge.value, "tries", is_right ? MAX_TRIES : tries + 1);
        json_set_boolean(exchange->arena, body, "valid", is_right);
        json_set(exchange->arena, body, "customer", is_right ? json_get(challenge.value, "customer") : NULL);
    }
    reply(exchange, 200, body);
}

static void on_request(void *data, struct exchange *exchange)
{
    struct shop *shop = data;
    const char *customer = url_query_get(exchange->arena, exchange->query, "customer");
    const char *id = text_starts_with(exchange->path, "/orders/") ? exchange->path + strlen("/orders/") : NULL;
    bool wants_code = id && text_ends_with(id, "/code");
    if (wants_code)
        id = slice_copy(exchange->arena, (struct slice){id, strlen(id) - strlen("/code")});
    json *own_orders = json_new_array(exchange->arena), *order = NULL;
    JSON_EACH (entry, shop->orders) {
        if (text_equal(json_get_text(entry.value, "customer"), customer))
            json_push(exchange->arena, own_orders, entry.value);
        if (text_equal(json_get_text(entry.value, "id"), id))
            order = entry.value;
    }
    if (shop->page && text_equal(exchange->path, "/")) {
        exchange_respond(exchange, 200, "text/html; charset=utf-8", slice_of(shop->page));
    } else if (!text_equal(headers_get(&exchange->headers, "X-Api-Key"), "example-shop-key")) {
        refuse(exchange, 401, "the API key is wrong");
    } else if (text_equal(exchange->path, "/orders")) {
        reply(exchange, 200, own_orders);
    } else if (text_starts_with(exchange->path, "/codes/")) {
        check_code(shop, exchange, exchange->path + strlen("/codes/"));
    } else if (!order) {
        refuse(exchange, 404, "there is no such order");
    } else if (wants_code) {
        send_code(shop, exchange, order);
    } else if (!text_equal(exchange->method, "DELETE")) {
        reply(exchange, 200, order);
    } else if (!text_equal(json_get_text(order, "customer"), customer)) {
        refuse(exchange, 403, "this is another customer's order");
    } else if (!text_equal(json_get_text(order, "status"), "being packed")) {
        refuse(exchange, 409, "only an order that is being packed can be cancelled");
    } else {
        json_set_text(shop->arena, order, "status", "cancelled");
        json_remove(order, "arrives");
        reply(exchange, 200, order);
    }
}

static void on_head([[maybe_unused]] void *shop, struct exchange *exchange)
{
    exchange->max_body_bytes = 1024;
}

static void on_bad_request([[maybe_unused]] void *shop, struct exchange *exchange, const struct error *error)
{
    refuse(exchange, error_http_status(error->code), error->message);
}

int main(int count, char **words)
{
    signal(SIGPIPE, SIG_IGN);
    static struct shop shop;
    shop.arena = arena_new();
    shop.orders = json_parse_or_null(shop.arena, slice_of(first_orders));
    shop.challenges = json_new_object(shop.arena);
    shop.page = count > 3 ? text_format(shop.arena, PAGE, words[2], words[3]) : NULL;
    struct loop *loop = loop_new();
    struct server *server;
    struct server_options options = {count > 1 ? words[1] : "127.0.0.1:8090", on_head, on_request, on_bad_request,
                                     &shop};
    struct error *error = server_start(shop.arena, loop, &options, &server);
    if (error) {
        fprintf(stderr, "example-shop: %s\n", error->message);
        return 1;
    }
    printf("The example shop is listening on http://%s\n", server_address(server));
    fflush(stdout);
    loop_run_until(loop, &(bool){false});
    return 0;
}
