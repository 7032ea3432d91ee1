#include "telephony/worker/negotiation.h"

#include "base/token.h"

#include <stdio.h>
#include <string.h>

enum { USUAL_DIGIT_TYPE = 101 };

void negotiation_begin(struct negotiation *negotiation, const struct sa *address, bool needs_encryption)
{
    *negotiation = (struct negotiation){.address = *address,
                                        .needs_encryption = needs_encryption,
                                        .digit_type = USUAL_DIGIT_TYPE,
                                        .id = rand_u32() / 2,
                                        .agreed = {.is_encrypted = needs_encryption,
                                                   .is_secure_profile = needs_encryption,
                                                   .suite = SRTP_AES_CM_128_HMAC_SHA1_80,
                                                   .crypto_tag = 1}};
    rand_bytes(negotiation->key, sizeof negotiation->key);
}

void negotiation_end(struct negotiation *negotiation)
{
    buffer_free(&negotiation->description);
}

/* libre's session changes as it reads, so each exchange has a new one. */
struct draft {
    struct arena *arena;
    struct sdp_session *session;
    struct sdp_media *audio;
    struct sdp_format *formats[CODEC_COUNT];
    struct agreement agreed;
};

static struct draft draft_begin(const struct negotiation *negotiation)
{
    struct draft draft = {.arena = arena_new()};
    sdp_session_alloc(&draft.session, &negotiation->address);
    sdp_media_add(&draft.audio, draft.session, sdp_media_audio, sa_port(&negotiation->address),
                  negotiation->agreed.is_secure_profile ? sdp_proto_rtpsavp : sdp_proto_rtpavp);
    sdp_media_set_alt_protos(draft.audio, 2, sdp_proto_rtpsavp, sdp_proto_rtpavp);
    for (enum codec codec = 0; codec < CODEC_COUNT; codec++)
        sdp_format_add(&draft.formats[codec], draft.audio, false,
                       text_format(draft.arena, "%d", codec_names[codec].payload_type), codec_names[codec].name,
                       SAMPLE_RATE, 1, NULL, NULL, NULL, false, NULL);
    sdp_format_add(NULL, draft.audio, false, text_format(draft.arena, "%d", negotiation->digit_type), "telephone-event",
                   SAMPLE_RATE, 1, NULL, NULL, NULL, false, "0-15");
    sdp_media_set_lattr(draft.audio, true, sdp_attr_ptime, "%u", FRAME_MS);
    return draft;
}

static void draft_end(struct draft *draft)
{
    mem_deref(draft->session);
    arena_free(draft->arena);
}

/* The version changes only with the rest: that is how the other side knows a mere refresh. */
static void describe(struct negotiation *negotiation, struct draft *draft, bool is_offer)
{
    const struct agreement *agreed = &negotiation->agreed;
    if (agreed->is_encrypted)
        sdp_media_set_lattr(
            draft->audio, true, "crypto", "%u %s inline:%s", agreed->crypto_tag, srtp_suite_name(agreed->suite),
            base64_encode(draft->arena, (struct slice){(char *)negotiation->key, SRTP_KEY_BYTES}, BASE64_STANDARD));
    struct mbuf *encoded;
    if (sdp_encode(&encoded, draft->session, is_offer))
        return;
    const char *rest = strstr(slice_copy(draft->arena, slice_of_mbuf(encoded)), "\r\ns=");
    mem_deref(encoded);
    if (text_ends_with(buffer_text(&negotiation->description), rest))
        return;
    char host[NET_ADDRSTRLEN];
    sa_ntop(&negotiation->address, host, sizeof host);
    buffer_truncate(&negotiation->description, 0);
    buffer_format(&negotiation->description, "v=0\r\no=- %u %u IN IP%d %s%s", negotiation->id, ++negotiation->version,
                  sa_af(&negotiation->address) == AF_INET ? 4 : 6, host, rest);
}

void negotiation_offer(struct negotiation *negotiation)
{
    struct draft draft = draft_begin(negotiation);
    describe(negotiation, &draft, true);
    draft_end(&draft);
}

/* A key with an MKI (a colon follows it) or with session parameters would change the packets, so it is passed over. */
static bool read_crypto([[maybe_unused]] const char *name, const char *value, void *data)
{
    static const enum srtp_suite suites[] = {SRTP_AES_CM_128_HMAC_SHA1_80, SRTP_AES_CM_128_HMAC_SHA1_32};
    struct draft *draft = data;
    char tag[10], suite[32], encoded[48];
    int end = 0;
    int64_t number;
    struct slice key;
    if (!value || sscanf(value, "%9[0-9] %31s inline:%47[^| ]%n", tag, suite, encoded, &end) != 3 ||
        strchr(value + end, ':') || strstr(value + end, " UN") || !text_to_integer(tag, &number) ||
        !base64_decode(draft->arena, slice_of(encoded), BASE64_STANDARD, &key) || key.length != SRTP_KEY_BYTES)
        return false;
    for (size_t i = 0; i < COUNT_OF(suites); i++) {
        if (text_equal(suite, srtp_suite_name(suites[i]))) {
            draft->agreed.suite = suites[i];
            draft->agreed.crypto_tag = number;
            memcpy(draft->agreed.key, key.data, key.length);
            return true;
        }
    }
    return false;
}

/* Their first G.711, and G.722 only without one: at 8 kHz it sounds no better, and costs more. */
static bool choose_codec(struct draft *draft)
{
    struct agreement *agreed = &draft->agreed;
    agreed->codec = CODEC_COUNT;
    for (enum codec codec = 0; codec < CODEC_COUNT; codec++)
        agreed->audio_types[codec] = NO_PAYLOAD_TYPE;
    for (const struct le *item = sdp_media_format_lst(draft->audio, false)->head; item; item = item->next) {
        const struct sdp_format *format = item->data;
        for (enum codec codec = 0; codec < CODEC_COUNT; codec++) {
            if (!format->sup || format->pt < 0 || format->pt > 127 || agreed->audio_types[codec] != NO_PAYLOAD_TYPE ||
                !sdp_format_cmp(draft->formats[codec], format))
                continue;
            agreed->audio_types[codec] = format->pt;
            agreed->codec = agreed->codec >= CODEC_G722 ? codec : agreed->codec;
        }
    }
    for (enum codec codec = 0; codec < CODEC_COUNT; codec++)
        draft->formats[codec]->sup = codec == agreed->codec;
    return agreed->codec != CODEC_COUNT;
}

static const char *read_description(const struct negotiation *negotiation, struct draft *draft, struct slice text,
                                    bool is_offer)
{
    struct agreement *agreed = &draft->agreed;
    /* libre insists on a last line break, which some phones leave out. */
    struct mbuf lines = mbuf_of_slice(slice_of(text_format(draft->arena, "%.*s\n", (int)text.length, text.data)));
    /* An answer has the shape of an offer, and read as one it needs no memory of what was asked. */
    if (sdp_decode(draft->session, &lines, true))
        return "its SDP cannot be read";
    if (!sdp_media_rport(draft->audio) || !choose_codec(draft))
        return "it has no G.711 or G.722 audio (PCMA, PCMU or G722) over RTP/AVP or RTP/SAVP";
    const struct sdp_format *digits =
        sdp_media_format(draft->audio, false, NULL, -1, "telephone-event", SAMPLE_RATE, -1);
    agreed->digit_type = digits && digits->pt > 0 && digits->pt <= 127 ? digits->pt : NO_PAYLOAD_TYPE;
    agreed->address = *sdp_media_raddr(draft->audio);
    agreed->is_held = !(sdp_media_dir(draft->audio) & SDP_SENDONLY) || !sa_isset(&agreed->address, SA_ADDR);
    agreed->is_secure_profile = text_equal(sdp_media_proto(draft->audio), sdp_proto_rtpsavp);
    agreed->is_encrypted = (is_offer || negotiation->agreed.is_encrypted) &&
                           sdp_media_rattr_apply(draft->audio, "crypto", read_crypto, draft);
    if (!agreed->is_encrypted && (agreed->is_secure_profile || negotiation->needs_encryption))
        return "SRTP is required, and it has no key for AES_CM_128_HMAC_SHA1_80 or _32";
    return NULL;
}

const char *negotiation_take_offer(struct negotiation *negotiation, struct slice offer)
{
    struct draft draft = draft_begin(negotiation);
    const char *refusal = read_description(negotiation, &draft, offer, true);
    if (!refusal) {
        negotiation->agreed = draft.agreed;
        if (draft.agreed.digit_type != NO_PAYLOAD_TYPE)
            negotiation->digit_type = draft.agreed.digit_type;
        describe(negotiation, &draft, false);
    }
    draft_end(&draft);
    return refusal;
}

const char *negotiation_take_answer(struct negotiation *negotiation, struct slice answer)
{
    struct draft draft = draft_begin(negotiation);
    const char *refusal = read_description(negotiation, &draft, answer, false);
    if (!refusal)
        negotiation->agreed = draft.agreed;
    draft_end(&draft);
    return refusal;
}
