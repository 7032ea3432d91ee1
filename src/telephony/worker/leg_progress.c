/* What the other side says between our INVITE and its answer. */
#include "telephony/worker/leg.h"

bool leg_fork_dialog(struct leg *leg, struct sip_dialog *invitation, const struct sip_msg *reply)
{
    struct sip_dialog *dialog;
    if (sip_dialog_fork(&dialog, invitation, reply))
        return false;
    /* Each PRACK has used a CSeq, and libre moves that on only by writing a request. */
    struct mbuf *discarded = mbuf_alloc(0);
    while (sip_dialog_lseq(dialog) < sip_dialog_lseq(leg->dialog))
        sip_dialog_encode(discarded, dialog, 0, "PRACK");
    mem_deref(discarded);
    if (!sip_dialog_cmp(leg->dialog, reply))
        leg->early = (struct early_dialog){0};
    mem_deref(leg->dialog);
    mem_deref((void *)leg->opening);
    leg->dialog = dialog;
    leg->opening = mem_ref((void *)reply);
    return true;
}

/* RFC 3262. The answer is kept, since the 2xx need not repeat it; the sound before the 2xx is not listened to. */
void leg_take_progress(void *data, const struct sip_msg *reply)
{
    struct leg *leg = data;
    const struct sip_hdr *header = sip_msg_hdr(reply, SIP_HDR_RSEQ);
    uint32_t sequence = header && sip_msg_hdr_has_value(reply, SIP_HDR_REQUIRE, "100rel") ? pl_u32(&header->val) : 0;
    struct slice answer = leg_sdp_of(reply);
    if ((!sequence && !answer.length) ||
        (!sip_dialog_cmp(leg->dialog, reply) && !leg_fork_dialog(leg, leg->invitation, reply)) ||
        (sequence && sequence <= leg->early.acknowledged))
        return;
    if (answer.length && leg->media && !negotiation_take_answer(&leg->media->negotiation, answer))
        leg->early.has_answer = true;
    if (!sequence)
        return;
    char headers[64];
    leg->early.acknowledged = sequence;
    re_snprintf(headers, sizeof headers, "RAck: %u %u INVITE\r\n", sequence, reply->cseq.num);
    leg_send(leg, (struct sip_transaction_options){.method = "PRACK", .headers = headers});
}
