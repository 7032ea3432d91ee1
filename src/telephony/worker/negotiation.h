/* SDP offers and answers for one audio stream, with SRTP keys as in RFC 4568. A refused one changes nothing. */
#pragma once
#include "base/buffer.h"
#include "telephony/worker/codec.h"
#include "telephony/worker/libre.h"

enum { SRTP_KEY_BYTES = 30, NO_PAYLOAD_TYPE = -1 };

struct agreement {
    struct sa address;
    bool is_held;                             /* the other side does not want our sound */
    enum codec codec;                         /* of what we send */
    int audio_types[CODEC_COUNT], digit_type; /* any codec may come, whichever we send (RFC 3264) */
    bool is_encrypted, is_secure_profile;
    enum srtp_suite suite;
    unsigned crypto_tag;
    uint8_t key[SRTP_KEY_BYTES];
};

struct negotiation {
    struct sa address; /* where the other side is told to send */
    bool needs_encryption;
    uint8_t key[SRTP_KEY_BYTES];
    int digit_type;
    uint32_t id, version;
    struct buffer description; /* our latest offer or answer */
    struct agreement agreed;
};

void negotiation_begin(struct negotiation *negotiation, const struct sa *address, bool needs_encryption);
void negotiation_end(struct negotiation *negotiation);

void negotiation_offer(struct negotiation *negotiation);

/* These return why the description is refused, or NULL. */
const char *negotiation_take_offer(struct negotiation *negotiation, struct slice offer);
const char *negotiation_take_answer(struct negotiation *negotiation, struct slice answer);
