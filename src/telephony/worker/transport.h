/* The sockets that SIP goes through, and the sending of one request to a chosen address. */
#pragma once
#include "base/error.h"
#include "telephony/worker/libre.h"

#include <openssl/types.h>

struct hop {
    struct sa address;
    enum sip_transp transport;
};

/* Listens on UDP and TCP. certificate is the path of a PEM file with a key, or NULL. *out is where it listens. */
[[nodiscard]] struct error *transport_listen(struct arena *arena, const char *address, const char *certificate,
                                             const char **out);

/* Also listens for TLS, on the next port, once a trunk needs it. Returns an errno. */
int transport_need_tls(void);

int transport_family(void);

/* Our own end of the way to a hop. */
struct sa transport_local(const struct hop *hop);

/* Whom a new TLS connection must prove to be. */
struct tls_identity {
    const char *name;
    X509_STORE *authorities;
};

struct transmission {
    const char *method, *uri;
    struct mbuf *rest; /* all that follows the Via header */
    struct hop hop;
    struct tls_identity identity;
    sip_resp_h *on_reply; /* NULL for an ACK */
    void *user;
};

/* Returns an errno. */
int transport_send(struct sip_request **out, const struct transmission *transmission);

/* An errno in words, or why a certificate was just refused. */
const char *transport_explain(int failure, enum sip_transp transport);
