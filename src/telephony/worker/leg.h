/*
 * One SIP dialog with its sound. It is built on libre's transactions and not on its sessions, which know neither
 * UPDATE nor session timers. leg.c begins and ends one, leg_progress.c follows it while it rings at the other end, and
 * leg_requests.c answers what comes within it.
 */
#pragma once
#include "telephony/worker/media.h"
#include "telephony/worker/sip_transaction.h"

#include <sys/queue.h>

#define LEG_CAPABILITIES \
    "Allow: INVITE, ACK, CANCEL, BYE, OPTIONS, UPDATE, INFO, NOTIFY, PRACK\r\nSupported: timer, 100rel\r\n"

enum { LEG_REFERRAL_REFUSED = 0, LEG_REFERRAL_ACCEPTED = 100 };

/* The owner may hang up from on_answered and on_referred. */
struct leg_events {
    struct media_events media;
    void (*on_answered)(void *user);
    void (*on_hold)(void *user, bool is_held);
    /* The status of the call to the number that it was referred to, or what has become of the REFER itself. */
    void (*on_referred)(void *user, unsigned status);
    /* reason is caller_hung_up, busy, no_answer, failed or line_lost. The leg is gone. */
    void (*on_ended)(void *user, const char *reason, const char *error);
};

struct session_timer {
    uint32_t seconds; /* 0 where there is none */
    bool is_ours;     /* to refresh */
    struct tmr timer;
};

struct early_dialog {
    uint32_t acknowledged; /* the last RSeq */
    bool has_answer;
};

struct leg {
    struct arena *arena;
    enum { LEG_OFFERED, LEG_DIALING, LEG_ANSWERING, LEG_TALKING, LEG_ENDED } state;
    const struct leg_events *events; /* NULL once its owner has let go */
    void *user;
    struct carrier *carrier;
    struct media *media;
    const char *contact; /* a whole header */

    struct sip_dialog *dialog, *invitation; /* the second is an outgoing leg's, before any answer */
    const struct sip_msg *opening;          /* the INVITE, or the reply to ours that made the dialog */
    struct sip_strans *ringing;
    struct sip_transaction *invite, *refer;
    struct early_dialog early;
    struct session_timer session;
    bool is_held, is_referring;
    struct tmr deadline;

    /* Our 2xx to an INVITE, which is repeated until its ACK comes. */
    struct {
        const struct sip_msg *request;
        struct mbuf *reply;
        struct tmr timer;
        unsigned count;
    } unacknowledged;
    TAILQ_ENTRY(leg) link;
};

/* Says 100 Trying. NULL if the INVITE is faulty, and has been refused. */
struct leg *leg_accept(const struct sip_msg *invite, const struct leg_events *events, void *user);

/* Says 180 Ringing, or ends the leg if its offer is of no use. */
bool leg_ring(struct leg *leg, struct carrier *carrier);
void leg_answer(struct leg *leg);

/* NULL, with the reason in *error, if it cannot begin. */
struct leg *leg_dial(struct carrier *carrier, const char *number, int64_t patience_ms, const struct leg_events *events,
                     void *user, const char **error);

void leg_refer(struct leg *leg, const char *number);

/* Ends it in whatever way its state needs; status is for one that is not yet answered. No event follows. */
void leg_hang_up(struct leg *leg, unsigned status);

/* busy, no_answer or failed. */
const char *leg_reason_for(unsigned status);

/* For the files of this module. */
void leg_end(struct leg *leg, const char *reason, const char *error);
void leg_end_by_peer(struct leg *leg);
void leg_send(struct leg *leg, struct sip_transaction_options options);
void leg_reply_with_session(struct leg *leg, const struct sip_msg *request);
void leg_take_acknowledgement(struct leg *leg, const struct sip_msg *ack);
void leg_take_refreshed(struct leg *leg, const struct sip_msg *reply);
void leg_take_progress(void *data, const struct sip_msg *reply); /* data is the leg */
bool leg_fork_dialog(struct leg *leg, struct sip_dialog *invitation, const struct sip_msg *reply);
void leg_apply_media(struct leg *leg);
struct leg *leg_find(const struct sip_msg *message);
struct slice leg_sdp_of(const struct sip_msg *message);

/* These return whether the message was for a leg. */
bool legs_take_request(const struct sip_msg *request);
bool legs_take_reply(const struct sip_msg *reply);
