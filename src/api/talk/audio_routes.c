/* The audio WebSocket. It only carries bytes between a client and its call. */
#include "api/core/access.h"
#include "api/core/guest_limits.h"
#include "api/core/workspace.h"
#include "base/clock.h"
#include "base/embed.h"
#include "call/ticket.h"
#include "call/voice.h"
#include "conversation/guests/admission.h"
#include "net/websocket.h"
#include "net/websocket_upgrade.h"

EMBED(audio_schemas, "api/talk/audio_routes.yaml");

enum { MAX_MESSAGE_BYTES = 256 * 1024, PING_EVERY_MS = 10 * SECOND_MS, MAX_MISSED_PINGS = 3, NO_CLOSE_CODE = 1006 };

struct audio_socket {
    struct websocket *websocket;
    struct voice_call *call;
    struct guest_call guest; /* with no address unless the caller is one */
    struct timer ping;
    int missed_pings;
};

static struct audio_socket *socket_of(void *request)
{
    return ((struct request *)request)->state;
}

static void write_bytes(void *request, struct slice bytes)
{
    exchange_write(((struct request *)request)->exchange, bytes);
}

static void on_message(void *request, struct slice message, bool is_text)
{
    (is_text ? voice_call_take_text : voice_call_take_audio)(socket_of(request)->call, message);
}

static void on_bytes(struct exchange *exchange, struct slice bytes)
{
    struct audio_socket *socket = socket_of(exchange->user);
    socket->missed_pings = 0;
    if (!websocket_feed(socket->websocket, bytes))
        voice_call_drop(socket->call,
                        websocket_close_code(socket->websocket) == NO_CLOSE_CODE ? "line_lost" : "caller_hung_up",
                        NULL);
}

static void on_disconnect(struct exchange *exchange)
{
    voice_call_drop(socket_of(exchange->user)->call, "line_lost", NULL);
}

/* A whole second at most, so that no client needs room for a larger message. */
static void send_audio(void *request, struct slice audio)
{
    enum { MAX_PIECE_BYTES = 32000 };
    for (size_t done = 0; done < audio.length; done += MAX_PIECE_BYTES) {
        size_t left = audio.length - done;
        websocket_send_binary(socket_of(request)->websocket,
                              (struct slice){audio.data + done, left < MAX_PIECE_BYTES ? left : MAX_PIECE_BYTES});
    }
}

static void send_text(void *request, struct slice message)
{
    websocket_send_text(socket_of(request)->websocket, message);
}

static void on_call_closed(void *data)
{
    struct request *request = data;
    struct audio_socket *socket = request->state;
    websocket_close(socket->websocket, WEBSOCKET_NORMAL);
    websocket_free(socket->websocket);
    timer_close(&socket->ping);
    if (socket->guest.guest_address)
        guest_call_close(request->api->options.dialog, &socket->guest);
    exchange_end(request->exchange);
}

static struct error *charge_guest(struct request *request)
{
    struct guest_call *guest = &socket_of(request)->guest;
    if (!guest->guest_address)
        return NULL;
    guest_call_charge(request->api->options.dialog, guest);
    return guest_call_check(request->arena, request->api->options.dialog, guest);
}

static void check_line(void *data)
{
    static const struct error revoked = {ERROR_UNAUTHORIZED, "the token has expired, or its key was revoked", ""};
    struct request *request = data;
    struct audio_socket *socket = request->state;
    const struct error *over_limit = charge_guest(request);
    if (socket->missed_pings++ == MAX_MISSED_PINGS)
        voice_call_drop(socket->call, "line_lost", NULL);
    else if (request->credential.kind != CREDENTIAL_NONE && !access_still_holds(request))
        voice_call_drop(socket->call, "line_lost", &revoked);
    else if (over_limit)
        voice_call_drop(socket->call, "guest_limit", over_limit);
    websocket_ping(socket->websocket);
    timer_start(&socket->ping, request->api->options.runtime->loop, PING_EVERY_MS, check_line, request);
}

/* A guest's remark counts as a message. Past a daily limit the call is dropped, though not from inside its own step. */
static bool admits_remark(void *data)
{
    struct request *request = data;
    if (!charge_guest(request))
        return !request_is_from_guest(request) || !guest_limits_use(request, "messages");
    timer_start(&socket_of(request)->ping, request->api->options.runtime->loop, 0, check_line, request);
    return false;
}

static void open_socket(struct request *request, const char *conversation_id, unsigned sample_rate, bool is_phone)
{
    const struct api_options *options = &request->api->options;
    struct error *error = voice_check_room(request->arena, options->voice);
    struct guest_call guest = {.conversation_id = conversation_id, .guest_address = guest_limits_address(request)};
    if (!error && guest.guest_address)
        error = guest_call_check(request->arena, options->dialog, &guest);
    if (error || (error = websocket_upgrade(request->exchange, "beseda.audio", on_bytes))) {
        request_fail(request, error);
        return;
    }
    if (!request->exchange->connection) {
        exchange_end(request->exchange);
        return;
    }
    struct audio_socket *socket = request->state = ARENA_NEW(request->arena, struct audio_socket);
    socket->guest = guest;
    if (guest.guest_address)
        guest_call_open(options->dialog, &socket->guest);
    socket->websocket = websocket_new(&(struct websocket_options){
        .max_message_bytes = MAX_MESSAGE_BYTES, .send = write_bytes, .on_message = on_message, .user = request});
    socket->call = voice_call_open(options->voice,
                                   &(struct voice_line){conversation_id, request_header(request, "X-User-Token"),
                                                        sample_rate, is_phone, request_is_from_guest(request),
                                                        send_audio, send_text, admits_remark, on_call_closed, request});
    request->exchange->on_disconnect = on_disconnect;
    timer_start(&socket->ping, options->runtime->loop, PING_EVERY_MS, check_line, request);
}

static void open_audio(struct request *request)
{
    bool is_phone = text_equal(json_get_text(request->query, "channel"), "phone");
    if (is_phone && request_is_from_guest(request))
        request_fail(request, error_new(request->arena, ERROR_FORBIDDEN, "the channel phone needs a secret key"));
    else
        open_socket(request, request_path_part(request, "conversation"),
                    json_get_integer(request->query, "sample_rate"), is_phone);
}

static void open_line(struct request *request)
{
    const char *ticket = request_path_part(request, "ticket");
    const char *conversation_id = workspace_enter_by_mark(request, &ticket)
                                      ? NULL
                                      : voice_read_ticket(request->arena, request->api->options.runtime, ticket);
    if (conversation_id)
        open_socket(request, conversation_id, 8000, true);
    else
        request_fail(request, error_new(request->arena, ERROR_NOT_FOUND, "there is no such line"));
}

static const struct route routes[] = {
    {"GET", "/v1/conversations/{conversation}/audio", "Talk by voice, over a WebSocket", open_audio,
     .scope = SCOPE_WRITE, .allows_token = true, .query = "AudioQuery", .status = 101},
    {"GET", "/v1/lines/{ticket}", "The same socket, for the server's own SIP process", open_line, .needs_no_key = true,
     .is_never_shed = true, .status = 101},
};

const struct route_group audio_routes = {routes, COUNT_OF(routes), audio_schemas};
