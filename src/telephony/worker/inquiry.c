#include "telephony/worker/inquiry.h"

#include "base/redactor.h"

#include <string.h>

enum { MAX_CHALLENGES = 3, MAX_REASON_BYTES = 100 };

struct inquiry {
    struct arena *arena;
    struct inquiry_options options;
    const char *ending;
    struct sip_auth *credentials;
    struct sip_request *sent;
    unsigned challenge_count;
    bool is_cancelled;
    struct tmr failing;
    int failure;
};

static size_t count;

void message_add_body(struct buffer *message, struct slice sdp)
{
    buffer_format(message, "%sContent-Length: %zu\r\n\r\n", sdp.length ? "Content-Type: application/sdp\r\n" : "",
                  sdp.length);
    buffer_add(message, sdp);
}

static int give_credentials(char **user, char **password, [[maybe_unused]] const char *realm, void *carrier)
{
    const json *config = ((const struct carrier *)carrier)->config;
    const char *name = json_get_text(config, json_get(config, "auth_user") ? "auth_user" : "user");
    if (!name || !json_get_text(config, "password"))
        return EAUTH;
    return re_sdprintf(user, "%s", name) | re_sdprintf(password, "%s", json_get_text(config, "password"));
}

static int transmit(struct inquiry *inquiry, uint32_t sequence, sip_resp_h *on_reply)
{
    const struct inquiry_options *options = &inquiry->options;
    const char *uri = sip_dialog_uri(options->dialog);
    struct mbuf *rest = mbuf_alloc(1024);
    mbuf_write_str(rest, "Max-Forwards: 70\r\nUser-Agent: Beseda\r\n");
    if (inquiry->credentials)
        sip_auth_encode(rest, inquiry->credentials, options->method, uri);
    sip_dialog_encode(rest, options->dialog, sequence, options->method);
    mbuf_write_str(rest, inquiry->ending);
    rest->pos = 0;
    int failure = transport_send(on_reply ? &inquiry->sent : NULL,
                                 &(struct transmission){options->method, uri, rest, options->hop,
                                                        options->carrier->identity, on_reply, inquiry});
    mem_deref(rest);
    return failure;
}

static const char *explain(struct inquiry *inquiry, const struct sip_msg *reply)
{
    struct arena *arena = inquiry->arena;
    const struct inquiry_options *options = &inquiry->options;
    char address[64];
    re_snprintf(address, sizeof address, "%J", &options->hop.address);
    if (!reply)
        return text_format(arena, "%s to %s failed: %s", options->method, address,
                           transport_explain(inquiry->failure, options->hop.transport));
    const char *hint = reply->scode != 401 && reply->scode != 407 ? ""
                       : inquiry->failure == ENOSYS               ? "; it asks for a digest other than MD5"
                                                                  : "; check user, auth_user and password";
    struct redactor redactor = {0};
    redactor_add(arena, &redactor, json_get_text(options->carrier->config, "password"));
    return text_format(
        arena, "%s to %s got %u %s%s", options->method, address, reply->scode,
        text_excerpt(arena, redact_text(arena, &redactor, slice_of_pl(&reply->reason)), MAX_REASON_BYTES), hint);
}

static void finish(struct inquiry *inquiry, const struct sip_msg *reply)
{
    struct inquiry_options *options = &inquiry->options;
    if (options->handle)
        *options->handle = NULL;
    if (!reply || reply->scode == 503)
        carrier_pass_over(options->carrier, &options->hop.address);
    if (options->on_done)
        options->on_done(options->user, &(struct outcome){reply, reply ? reply->scode : 0, explain(inquiry, reply)});
    mem_deref(inquiry->credentials);
    mem_deref(options->dialog);
    mem_deref(options->carrier);
    arena_free(inquiry->arena);
    count--;
}

static bool is_to_be_answered(struct inquiry *inquiry, const struct sip_msg *reply)
{
    return (reply->scode == 401 || reply->scode == 407) && !inquiry->is_cancelled &&
           carrier_owns(inquiry->options.carrier, &inquiry->options.hop.address) &&
           inquiry->challenge_count++ < MAX_CHALLENGES;
}

static void on_reply(int failure, const struct sip_msg *reply, void *data)
{
    struct inquiry *inquiry = data;
    if (reply && reply->scode < 200) {
        if (inquiry->options.on_progress)
            inquiry->options.on_progress(inquiry->options.user, reply);
        return;
    }
    inquiry->failure = failure;
    if (reply && is_to_be_answered(inquiry, reply) &&
        !(inquiry->failure = sip_auth_authenticate(inquiry->credentials, reply)) && !transmit(inquiry, 0, on_reply))
        return;
    finish(inquiry, reply);
}

static void on_unsent(void *inquiry)
{
    finish(inquiry, NULL);
}

void inquiry_send(const struct inquiry_options *options)
{
    struct arena *arena = arena_new();
    struct inquiry *inquiry = ARENA_NEW(arena, struct inquiry);
    struct buffer ending = {.arena = arena};
    buffer_add(&ending, slice_of(options->headers));
    message_add_body(&ending, options->sdp);
    *inquiry = (struct inquiry){arena, *options, ending.data};
    count++;
    mem_ref(options->carrier);
    mem_ref(options->dialog);
    if (options->handle)
        *options->handle = inquiry;
    sip_auth_alloc(&inquiry->credentials, give_credentials, options->carrier, false);
    inquiry->failure = transmit(inquiry, 0, on_reply);
    if (inquiry->failure)
        tmr_start(&inquiry->failing, 0, on_unsent, inquiry);
}

void inquiry_cancel(struct inquiry *inquiry)
{
    if (!inquiry)
        return;
    inquiry->is_cancelled = true;
    sip_request_cancel(inquiry->sent);
}

void inquiry_forget(struct inquiry *inquiry)
{
    if (!inquiry)
        return;
    *inquiry->options.handle = NULL;
    inquiry->options.handle = NULL;
    inquiry->options.on_done = NULL;
    inquiry->options.on_progress = NULL;
}

void inquiry_acknowledge(const struct carrier *carrier, struct sip_dialog *dialog, const struct hop *hop,
                         uint32_t sequence)
{
    transmit(&(struct inquiry){.options = {(struct carrier *)carrier, dialog, *hop, "ACK"},
                               .ending = "Content-Length: 0\r\n\r\n"},
             sequence, NULL);
}

size_t inquiry_count(void)
{
    return count;
}
