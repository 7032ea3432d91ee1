#include "telephony/worker/leg.h"
#include "telephony/worker/worker.h"

#include <ctype.h>
#include <string.h>

static void reply(const struct sip_msg *request, unsigned status, const char *phrase)
{
    sip_treply(NULL, worker.sip, request, status, phrase);
}

static void take_bye(struct leg *leg, const struct sip_msg *request)
{
    reply(request, 200, "OK");
    leg_end_by_peer(leg);
}

/* A re-INVITE or an UPDATE: hold, a new address or key, or only a sign of life. */
static void take_change(struct leg *leg, const struct sip_msg *request)
{
    struct slice offer = leg_sdp_of(request);
    /* It would not have been sent unless our 200 had arrived, so it stands in for an ACK that is lost or late. */
    if (leg->state == LEG_ANSWERING && leg_sdp_of(leg->opening).length)
        leg_take_acknowledgement(leg, leg->opening);
    bool is_invite = !pl_strcmp(&request->met, "INVITE");
    bool is_ready = leg->state == LEG_DIALING
                        ? !is_invite && (!offer.length || leg->early.has_answer)
                        : leg->state == LEG_TALKING && !(leg->invite && (offer.length || is_invite));
    if (!is_ready) {
        reply(request, 491, "Request Pending");
    } else if (offer.length && negotiation_take_offer(&leg->media->negotiation, offer)) {
        reply(request, 488, "Not Acceptable Here");
    } else {
        sip_dialog_update(leg->dialog, request);
        leg_reply_with_session(leg, request);
    }
}

/* "Signal=5", where * and # may be written 10 and 11; or the bare key. */
static void take_info(struct leg *leg, const struct sip_msg *request)
{
    reply(request, 200, "OK");
    struct slice body = slice_of_mbuf(request->mb);
    struct pl key;
    bool is_relay = msg_ctype_cmp(&request->ctyp, "application", "dtmf-relay");
    if ((!is_relay && !msg_ctype_cmp(&request->ctyp, "application", "dtmf")) ||
        (is_relay ? re_regex(body.data, body.length, "Signal[ ]*=[ ]*[0-9*#a-d]+", NULL, NULL, &key)
                  : re_regex(body.data, body.length, "[0-9*#a-d]+", &key)))
        return;
    int digit = key.l == 1 ? toupper(*key.p) : pl_u32(&key) >= 10 ? telev_code2digit((int)pl_u32(&key)) : -1;
    if (digit > 0 && leg->state == LEG_TALKING)
        keypad_take_signal(&leg->media->keypad, (char)digit, (int64_t)tmr_jiffies());
}

/* Its body is the status line of the call that our REFER asked for (RFC 3515). */
static void take_notify(struct leg *leg, const struct sip_msg *request)
{
    reply(request, 200, "OK");
    struct slice body = slice_of_mbuf(request->mb);
    const struct sip_hdr *state = sip_msg_hdr(request, SIP_HDR_SUBSCRIPTION_STATE);
    const struct sip_hdr *event = sip_msg_hdr(request, SIP_HDR_EVENT);
    if (!leg->is_referring || (event && re_regex(event->val.p, event->val.l, "refer")))
        return;
    struct pl code;
    unsigned status = re_regex(body.data, body.length, "SIP/2.0 [0-9]+", &code) ? 0 : pl_u32(&code);
    /* Once the subscription is over, no outcome will ever be told. */
    if (status < 200)
        status = state && !re_regex(state->val.p, state->val.l, "terminated") ? 500 : LEG_REFERRAL_ACCEPTED;
    leg->is_referring = status == LEG_REFERRAL_ACCEPTED;
    leg->events->on_referred(leg->user, status);
}

static void take_options([[maybe_unused]] struct leg *leg, const struct sip_msg *request)
{
    reply(request, 200, "OK");
}

static const struct {
    const char *method;
    void (*take)(struct leg *leg, const struct sip_msg *request);
} methods[] = {{"BYE", take_bye},   {"INVITE", take_change}, {"UPDATE", take_change},
               {"INFO", take_info}, {"NOTIFY", take_notify}, {"OPTIONS", take_options}};

bool legs_take_request(const struct sip_msg *request)
{
    struct leg *leg = leg_find(request);
    if (!leg)
        return false;
    if (!pl_strcmp(&request->met, "ACK")) {
        leg_take_acknowledgement(leg, request);
        return true;
    }
    if (!leg->events && pl_strcmp(&request->met, "BYE") != 0)
        return false;
    if (!sip_dialog_rseq_valid(leg->dialog, request)) {
        reply(request, 500, "Request Out Of Order");
        return true;
    }
    for (size_t i = 0; i < COUNT_OF(methods); i++) {
        if (!pl_strcmp(&request->met, methods[i].method)) {
            methods[i].take(leg, request);
            return true;
        }
    }
    sip_treplyf(NULL, NULL, worker.sip, request, false, 405, "Method Not Allowed",
                LEG_CAPABILITIES "Content-Length: 0\r\n\r\n");
    return true;
}
