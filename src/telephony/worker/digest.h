/* Digest authentication of one request and its repeats (RFC 3261 and 8760). libre's own knows only MD5. */
#pragma once
#include "telephony/worker/libre.h"

/* Set the first three, which are borrowed, and zero the rest. */
struct digest {
    struct arena *arena;
    const char *user, *password;
    LIST(struct challenge) challenges; /* one for each realm of each kind of header */
};

enum digest_outcome { DIGEST_ANSWERABLE, DIGEST_REFUSED, DIGEST_UNSUPPORTED };

/* For a 401 or a 407. Of a realm's challenges it takes the first that it knows, which is the host's favourite. */
enum digest_outcome digest_take_challenges(struct digest *digest, const struct sip_msg *reply);

/* Adds the headers that answer them. */
void digest_write(struct digest *digest, struct mbuf *out, const char *method, const char *uri);
