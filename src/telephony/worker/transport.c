#include "telephony/worker/transport.h"

#include "telephony/worker/worker.h"

#include <openssl/ssl.h>
#include <string.h>
#include <unistd.h>

enum { MAX_ADDRESSES = 16, ATTEMPTS = 20, ATTEMPT_PAUSE_US = 100000 };

static struct sa addresses[MAX_ADDRESSES];
static size_t address_count;
static struct tls *tls;
static bool has_certificate, has_tls_listener;
static SSL *newest_connection;
static const char *certificate_fault;

static bool add_interface([[maybe_unused]] const char *name, const struct sa *address, void *wildcard)
{
    if (sa_af(address) == sa_af(wildcard) && !sa_is_linklocal(address) && !sa_cmp(address, addresses, SA_ADDR))
        addresses[address_count++] = *address;
    return address_count == MAX_ADDRESSES;
}

/* libre must know each address that it speaks from, and sends from the first: that of the default route. */
static void list_addresses(struct sa *given)
{
    addresses[0] = *given;
    address_count = sa_isset(given, SA_ADDR) || !net_default_source_addr_get(sa_af(given), addresses);
    if (!sa_isset(given, SA_ADDR))
        net_if_apply(add_interface, given);
}

static int listen_on_all(enum sip_transp transport, uint16_t *port)
{
    int failure = address_count ? 0 : EADDRNOTAVAIL;
    for (size_t i = 0; !failure && i < address_count; i++) {
        struct sa address = addresses[i];
        sa_set_port(&address, *port);
        failure = sip_transp_add(worker.sip, transport, &address, tls);
        if (!failure && !*port && !sip_transp_laddr(worker.sip, &address, transport, &address))
            *port = sa_port(&address);
    }
    return failure;
}

static void note_connection(void *connection, [[maybe_unused]] void *value, [[maybe_unused]] CRYPTO_EX_DATA *all,
                            [[maybe_unused]] int index, [[maybe_unused]] long number, [[maybe_unused]] void *user)
{
    newest_connection = connection;
}

static int make_tls(const char *certificate)
{
    int failure = tls_alloc(&tls, TLS_METHOD_SSLV23, certificate, NULL);
    if (failure)
        return failure;
    has_certificate = certificate;
    SSL_CTX_set_min_proto_version(tls_openssl_context(tls), TLS1_2_VERSION);
    SSL_get_ex_new_index(0, NULL, note_connection, NULL, NULL);
    return 0;
}

struct error *transport_listen(struct arena *arena, const char *address, const char *certificate, const char **out)
{
    struct sa given;
    if (sa_decode(&given, address, strlen(address)))
        return error_new(arena, ERROR_INVALID, "\"%s\" is not an IP address and a port, such as 10.0.0.5:5060",
                         address);
    if (certificate && make_tls(certificate))
        return error_new(arena, ERROR_INVALID, "%s must hold a certificate and its key, in PEM form", certificate);
    list_addresses(&given);
    uint16_t port = 0;
    int failure = EADDRINUSE;
    for (int attempt = 0; failure == EADDRINUSE && attempt < ATTEMPTS; attempt++) {
        sip_transp_flush(worker.sip);
        /* The process of a server that was killed holds the port while it hangs up its calls. */
        usleep(attempt ? ATTEMPT_PAUSE_US : 0);
        port = sa_port(&given);
        failure = listen_on_all(SIP_TRANSP_TCP, &port);
        failure = failure ? failure : listen_on_all(SIP_TRANSP_UDP, &port);
    }
    if (failure)
        return error_new(arena, ERROR_UNAVAILABLE, "cannot listen on %s: %s", address, strerror(failure));
    sa_set_port(addresses, port);
    *out = text_format(arena, "%.*s:%u", (int)(strrchr(address, ':') - address), address, port);
    return NULL;
}

int transport_need_tls(void)
{
    if (has_tls_listener)
        return 0;
    int failure = tls ? 0 : make_tls(NULL);
    /* Enough for a trunk that registers: its calls come back over the connection that we opened. */
    if (!failure && !has_certificate)
        failure = tls_set_selfsigned_ec(tls, "beseda", "prime256v1");
    has_certificate = !failure;
    failure = failure ? failure : listen_on_all(SIP_TRANSP_TLS, &(uint16_t){sa_port(addresses) + 1});
    has_tls_listener = !failure;
    return failure;
}

int transport_family(void)
{
    return sa_af(addresses);
}

struct sa transport_local(const struct hop *hop)
{
    struct sa local = addresses[0];
    sip_transp_laddr(worker.sip, &local, hop->transport, &hop->address);
    return local;
}

static int note_fault(int is_good, X509_STORE_CTX *check)
{
    certificate_fault = is_good ? NULL : X509_verify_cert_error_string(X509_STORE_CTX_get_error(check));
    return is_good;
}

/* libre has one set of authorities, and checks no name where it is given an address. The handshake has not begun. */
static void demand_identity(SSL *connection, const struct tls_identity *identity)
{
    struct sa literal;
    if (sa_set_str(&literal, identity->name, 0))
        SSL_set_tlsext_host_name(connection, identity->name);
    SSL_set1_host(connection, identity->name);
    SSL_set1_verify_cert_store(connection, identity->authorities);
    SSL_set_verify(connection, SSL_VERIFY_PEER, note_fault);
}

int transport_send(struct sip_request **out, const struct transmission *transmission)
{
    const struct hop *hop = &transmission->hop;
    char host[NET_ADDRSTRLEN], parameters[32];
    sa_ntop(&hop->address, host, sizeof host);
    re_snprintf(parameters, sizeof parameters, ";transport=%s", sip_transp_name(hop->transport));
    struct uri route = {.scheme = PL("sip"), .port = sa_port(&hop->address)};
    pl_set_str(&route.host, host);
    pl_set_str(&route.params, parameters);
    newest_connection = NULL;
    int failure = sip_request(out, worker.sip, transmission->on_reply, transmission->method, -1, transmission->uri, -1,
                              &route, transmission->rest, 0, NULL, transmission->on_reply, transmission->user);
    if (!failure && newest_connection)
        demand_identity(newest_connection, &transmission->identity);
    return failure;
}

const char *transport_explain(int failure, enum sip_transp transport)
{
    const char *fault = transport == SIP_TRANSP_TLS ? certificate_fault : NULL;
    if (fault) {
        static char words[200];
        re_snprintf(words, sizeof words, "its certificate is refused (%s); see ca_file", fault);
        certificate_fault = NULL;
        return words;
    }
    if (failure == EINVAL && sa_is_loopback(addresses))
        return "it cannot be reached from a loopback address; give --sip another one";
    return failure == ETIMEDOUT ? "it does not answer"
           : failure == EPROTO  ? "the TLS handshake failed"
                                : strerror(failure);
}
