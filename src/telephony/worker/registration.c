#include "telephony/worker/registration.h"

#include "base/clock.h"
#include "telephony/worker/sip_transaction.h"
#include "telephony/worker/worker.h"

#include <stdlib.h>

/* Carriers ban those who keep trying a wrong password, so a refusal waits longer than an outage. */
enum {
    FIRST_RETRY_MS = SECOND_MS,
    LONGEST_RETRY_MS = 30 * SECOND_MS,
    FIRST_RETRY_AFTER_REFUSAL_MS = 10 * SECOND_MS,
    LONGEST_RETRY_AFTER_REFUSAL_MS = 10 * MINUTE_MS,
    CHECKS_BETWEEN_PINGS = 20,
    MAX_EXPIRES = 86400,
};

struct registration {
    struct carrier *carrier;
    struct sip_dialog *dialog;
    struct sip_transaction *transaction;
    const struct sip_msg *accepted; /* holds the socket or the connection that calls will come through */
    uint32_t expires;
    unsigned failure_count, check_count;
    struct tmr next_request, next_check;
};

static char *contact_of(struct arena *arena, const struct carrier *carrier)
{
    struct hop hop = carrier_hop(carrier);
    struct sa local = transport_local(&hop);
    return carrier_contact(arena, carrier, &local, hop.transport);
}

static void on_registered(void *data, const struct outcome *outcome);

static void send_register(struct registration *registration, uint32_t expires)
{
    struct carrier *carrier = registration->carrier;
    struct arena *arena = arena_new();
    sip_transaction_send(&(struct sip_transaction_options){
        carrier, registration->dialog, carrier_hop(carrier), "REGISTER",
        text_format(arena, "Contact: <%s>\r\nExpires: %u\r\n", contact_of(arena, carrier), expires),
        .on_done = on_registered, .user = registration, .handle = &registration->transaction});
    arena_free(arena);
}

static void refresh(void *data)
{
    struct registration *registration = data;
    tmr_cancel(&registration->next_request);
    if (!registration->transaction)
        send_register(registration, registration->expires);
}

static void check_path(void *data)
{
    struct registration *registration = data;
    const struct sip_msg *accepted = registration->accepted;
    if (accepted->tp != SIP_TRANSP_UDP && !sip_msg_tcpconn(accepted)) {
        refresh(registration);
        return;
    }
    struct mbuf ping = mbuf_of_slice(slice_of("\r\n\r\n"));
    if (++registration->check_count % CHECKS_BETWEEN_PINGS == 0)
        sip_send(worker.sip, accepted->sock, accepted->tp, &accepted->src, &ping);
    tmr_start(&registration->next_check, SECOND_MS, check_path, registration);
}

struct grant {
    const char *contact;
    uint32_t own, shortest;
};

static bool read_binding(const struct sip_hdr *header, [[maybe_unused]] const struct sip_msg *reply, void *data)
{
    struct grant *grant = data;
    struct sip_addr binding;
    struct pl expires;
    if (sip_addr_decode(&binding, &header->val) || msg_param_decode(&binding.params, "expires", &expires) ||
        !pl_u32(&expires))
        return false;
    grant->shortest = MIN(grant->shortest, pl_u32(&expires));
    if (!pl_strcasecmp(&binding.auri, grant->contact))
        grant->own = pl_u32(&expires);
    return false;
}

/* A registrar that mends NAT rewrites our Contact, and then the shortest binding is the safe guess. */
static uint32_t granted_seconds(const struct registration *registration, const struct sip_msg *reply)
{
    struct arena *arena = arena_new();
    uint32_t general = pl_u32(&reply->expires);
    struct grant grant = {contact_of(arena, registration->carrier), .shortest = general ? general : UINT32_MAX};
    sip_msg_hdr_apply(reply, true, SIP_HDR_CONTACT, read_binding, &grant);
    arena_free(arena);
    return MIN(grant.own ? grant.own : grant.shortest, registration->expires);
}

static bool lengthen(struct registration *registration, const struct outcome *outcome)
{
    const struct sip_hdr *least = outcome->status == 423 ? sip_msg_hdr(outcome->reply, SIP_HDR_MIN_EXPIRES) : NULL;
    if (!least || pl_u32(&least->val) <= registration->expires || pl_u32(&least->val) > MAX_EXPIRES)
        return false;
    registration->expires = pl_u32(&least->val);
    return true;
}

static uint64_t retry_delay_ms(unsigned failure_count, unsigned status)
{
    bool is_refused = status / 100 == 4 && status != 408;
    uint64_t delay = (uint64_t)(is_refused ? FIRST_RETRY_AFTER_REFUSAL_MS : FIRST_RETRY_MS) << MIN(failure_count, 10);
    return MIN(delay, is_refused ? LONGEST_RETRY_AFTER_REFUSAL_MS : LONGEST_RETRY_MS);
}

static void on_registered(void *data, const struct outcome *outcome)
{
    struct registration *registration = data;
    uint64_t delay_ms = 0;
    tmr_cancel(&registration->next_check);
    registration->accepted = mem_deref((void *)registration->accepted);
    if (outcome->status / 100 == 2) {
        registration->accepted = mem_ref((void *)outcome->reply);
        registration->failure_count = 0;
        delay_ms = (uint64_t)granted_seconds(registration, outcome->reply) * SECOND_MS / 2;
        tmr_start(&registration->next_check, SECOND_MS, check_path, registration);
        carrier_report(registration->carrier, "registered", NULL);
    } else if (!lengthen(registration, outcome)) {
        delay_ms = retry_delay_ms(registration->failure_count++, outcome->status);
        carrier_report(registration->carrier, "failed", outcome->words);
    }
    tmr_start(&registration->next_request, delay_ms, refresh, registration);
}

struct registration *registration_start(struct carrier *carrier)
{
    struct registration *registration = memory_zeroed(sizeof *registration);
    registration->carrier = carrier;
    registration->dialog = carrier_new_dialog(carrier, NULL);
    registration->expires = json_get_integer(carrier->config, "expires");
    refresh(registration);
    return registration;
}

void registration_end(struct registration *registration, bool removes_binding)
{
    if (!registration)
        return;
    sip_transaction_forget(registration->transaction);
    if (removes_binding && registration->accepted)
        send_register(registration, 0);
    sip_transaction_forget(registration->transaction);
    tmr_cancel(&registration->next_request);
    tmr_cancel(&registration->next_check);
    mem_deref((void *)registration->accepted);
    mem_deref(registration->dialog);
    free(registration);
}
