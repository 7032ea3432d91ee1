#include "telephony/worker/session_timer.h"

#include "base/clock.h"

enum { LONGEST_MARGIN_MS = 32 * SECOND_MS, RETRY_MS = 3 * SECOND_MS };

static void refresh(void *data);

static void on_expired(void *leg)
{
    leg_end(leg, "line_lost", "a call's session timer ran out");
}

static void restart(struct leg *leg)
{
    struct session_timer *session = &leg->session;
    uint64_t interval_ms = (uint64_t)session->seconds * SECOND_MS;
    if (!interval_ms)
        tmr_cancel(&session->timer);
    else if (session->is_ours)
        tmr_start(&session->timer, interval_ms / 2, refresh, leg);
    else
        tmr_start(&session->timer, interval_ms - MIN(LONGEST_MARGIN_MS, interval_ms / 3), on_expired, leg);
}

static void on_refreshed(void *data, const struct outcome *outcome)
{
    struct leg *leg = data;
    if (outcome->status / 100 == 2)
        leg_take_refreshed(leg, outcome->reply);
    else if (!outcome->status || outcome->status == 408 || outcome->status == 481)
        leg_end(leg, "line_lost", outcome->words);
    else if (leg->events && outcome->status == 491)
        tmr_start(&leg->session.timer, RETRY_MS, refresh, leg);
    else if (leg->events)
        restart(leg);
}

static void refresh(void *data)
{
    struct leg *leg = data;
    if (leg->invite || leg->unacknowledged.request) {
        tmr_start(&leg->session.timer, RETRY_MS, refresh, leg);
        return;
    }
    struct buffer headers = {0};
    buffer_format(&headers, "%s" LEG_CAPABILITIES "Session-Expires: %u;refresher=uac\r\n", leg->contact,
                  leg->session.seconds);
    leg_send(leg, (struct sip_transaction_options){.method = "INVITE",
                                                   .headers = headers.data,
                                                   .sdp = buffer_slice(&leg->media->negotiation.description),
                                                   .on_done = on_refreshed,
                                                   .handle = &leg->invite});
    buffer_free(&headers);
}

/* The seconds of the message's Session-Expires, or 0. */
static uint32_t read_interval(const struct sip_msg *message, struct pl *refresher)
{
    const struct sip_hdr *header = sip_msg_hdr(message, SIP_HDR_SESSION_EXPIRES);
    struct pl seconds;
    *refresher = pl_null;
    if (!header || re_regex(header->val.p, header->val.l, "[0-9]+", &seconds))
        return 0;
    msg_param_decode(&header->val, "refresher", refresher);
    return pl_u32(&seconds);
}

void session_timer_take_request(struct leg *leg, const struct sip_msg *request, struct buffer *headers)
{
    struct session_timer *session = &leg->session;
    struct pl refresher;
    bool knows_timers = sip_msg_hdr_has_value(request, SIP_HDR_SUPPORTED, "timer") ||
                        sip_msg_hdr_has_value(request, SIP_HDR_REQUIRE, "timer");
    session->seconds = read_interval(request, &refresher);
    session->is_ours = pl_isset(&refresher) ? !pl_strcasecmp(&refresher, "uas") : !knows_timers;
    if (session->seconds)
        buffer_format(headers, "Session-Expires: %u;refresher=%s\r\n%s", session->seconds,
                      session->is_ours ? "uas" : "uac", knows_timers ? "Require: timer\r\n" : "");
    restart(leg);
}

/* A peer that knows no timers says nothing, though a proxy on the way still expects our refreshes. */
void session_timer_take_reply(struct leg *leg, const struct sip_msg *reply)
{
    struct pl refresher;
    uint32_t seconds = read_interval(reply, &refresher);
    if (seconds) {
        leg->session.seconds = seconds;
        leg->session.is_ours = pl_strcasecmp(&refresher, "uas") != 0;
    }
    restart(leg);
}
