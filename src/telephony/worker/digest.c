#include "telephony/worker/digest.h"

#include <openssl/evp.h>
#include <sodium.h>
#include <string.h>

static const struct algorithm {
    const char *name;
    const EVP_MD *(*hash)(void);
    bool is_of_session;
} algorithms[] = {
    {"MD5", EVP_md5},
    {"MD5-sess", EVP_md5, true},
    {"SHA-256", EVP_sha256},
    {"SHA-256-sess", EVP_sha256, true},
    {"SHA-512-256", EVP_sha512_256},
    {"SHA-512-256-sess", EVP_sha512_256, true},
};

struct challenge {
    const char *realm, *nonce, *opaque;
    const struct algorithm *algorithm;
    bool is_of_proxy, has_qop;
    unsigned use_count;
};

static const struct algorithm *find_algorithm(const struct pl *name)
{
    for (size_t i = 0; i < COUNT_OF(algorithms); i++)
        if (!pl_isset(name) || !pl_strcasecmp(name, algorithms[i].name))
            return &algorithms[i];
    return NULL;
}

static bool offers_auth(struct arena *arena, const struct pl *qop)
{
    char *rest = slice_copy(arena, slice_of_pl(qop));
    for (const char *word; (word = strsep(&rest, ", "));)
        if (text_equal(word, "auth"))
            return true;
    return false;
}

struct reading {
    struct digest *digest;
    enum digest_outcome outcome;
};

static bool read_challenge(const struct sip_hdr *header, [[maybe_unused]] const struct sip_msg *reply, void *data)
{
    struct reading *reading = data;
    struct arena *arena = reading->digest->arena;
    struct httpauth_digest_chall given;
    if (httpauth_digest_challenge_decode(&given, &header->val) || !find_algorithm(&given.algorithm) ||
        (pl_isset(&given.qop) && !offers_auth(arena, &given.qop)))
        return false;
    struct challenge challenge = {.realm = slice_copy(arena, slice_of_pl(&given.realm)),
                                  .nonce = slice_copy(arena, slice_of_pl(&given.nonce)),
                                  .opaque = given.opaque.p ? slice_copy(arena, slice_of_pl(&given.opaque)) : NULL,
                                  .algorithm = find_algorithm(&given.algorithm),
                                  .is_of_proxy = header->id == SIP_HDR_PROXY_AUTHENTICATE,
                                  .has_qop = pl_isset(&given.qop)};
    LIST_EACH (known, reading->digest->challenges) {
        if (known->is_of_proxy != challenge.is_of_proxy || !text_equal(known->realm, challenge.realm))
            continue;
        if (!known->use_count)
            return false;
        /* Only an answer that has merely grown old is worth another. */
        reading->outcome = pl_strcasecmp(&given.stale, "true") ? DIGEST_REFUSED : DIGEST_ANSWERABLE;
        *known = challenge;
        return reading->outcome == DIGEST_REFUSED;
    }
    LIST_PUSH(arena, reading->digest->challenges, challenge);
    reading->outcome = DIGEST_ANSWERABLE;
    return false;
}

enum digest_outcome digest_take_challenges(struct digest *digest, const struct sip_msg *reply)
{
    struct reading reading = {.digest = digest, .outcome = DIGEST_UNSUPPORTED};
    if (!digest->user || !digest->password)
        return DIGEST_REFUSED;
    if (!sip_msg_hdr_apply(reply, true, SIP_HDR_WWW_AUTHENTICATE, read_challenge, &reading))
        sip_msg_hdr_apply(reply, true, SIP_HDR_PROXY_AUTHENTICATE, read_challenge, &reading);
    return reading.outcome;
}

[[gnu::format(printf, 3, 4)]] static const char *hash(struct arena *arena, const struct algorithm *algorithm,
                                                      const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *text = text_vformat(arena, format, arguments);
    va_end(arguments);
    unsigned char bytes[EVP_MAX_MD_SIZE];
    unsigned length = 0;
    char hex[(2 * EVP_MAX_MD_SIZE) + 1];
    EVP_Digest(text, strlen(text), bytes, &length, algorithm->hash(), NULL);
    return text_copy(arena, sodium_bin2hex(hex, sizeof hex, bytes, length));
}

void digest_write(struct digest *digest, struct mbuf *out, const char *method, const char *uri)
{
    struct arena *arena = digest->arena;
    LIST_EACH (challenge, digest->challenges) {
        const struct algorithm *algorithm = challenge->algorithm;
        const char *own_nonce = text_format(arena, "%016llx", (unsigned long long)rand_u64());
        const char *count = text_format(arena, "%08x", ++challenge->use_count);
        const char *secret = hash(arena, algorithm, "%s:%s:%s", digest->user, challenge->realm, digest->password);
        if (algorithm->is_of_session)
            secret = hash(arena, algorithm, "%s:%s:%s", secret, challenge->nonce, own_nonce);
        const char *response = hash(arena, algorithm, "%s:%s:%s%s", secret, challenge->nonce,
                                    challenge->has_qop ? text_format(arena, "%s:%s:auth:", count, own_nonce) : "",
                                    hash(arena, algorithm, "%s:%s", method, uri));
        mbuf_printf(out,
                    "%sAuthorization: Digest username=\"%s\", realm=\"%s\", nonce=\"%s\", uri=\"%s\", response=\"%s\", "
                    "algorithm=%s",
                    challenge->is_of_proxy ? "Proxy-" : "", digest->user, challenge->realm, challenge->nonce, uri,
                    response, algorithm->name);
        if (challenge->opaque)
            mbuf_printf(out, ", opaque=\"%s\"", challenge->opaque);
        if (challenge->has_qop)
            mbuf_printf(out, ", cnonce=\"%s\", qop=auth, nc=%s", own_nonce, count);
        mbuf_write_str(out, "\r\n");
    }
}
