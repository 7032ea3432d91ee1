#include "telephony/worker/resolver.h"

#include "telephony/worker/transport.h"

#include <netdb.h>
#include <pthread.h>
#include <resolv.h>
#include <stdlib.h>

struct look_up {
    struct arena *arena;
    const char *name;
    uint16_t port;
    enum sip_transp transport;
    void (*on_done)(void *user, const struct resolution *resolution);
    void *user;
    struct resolution resolution;
};

struct service {
    unsigned priority, weight, port;
    const char *host;
};

static struct mqueue *finished;

static void add_host(struct resolution *resolution, const char *name, uint16_t port)
{
    struct addrinfo *found, hints = {.ai_family = transport_family(), .ai_socktype = SOCK_DGRAM};
    int failure = getaddrinfo(name, NULL, &hints, &found);
    if (failure) {
        resolution->failure = gai_strerror(failure);
        return;
    }
    for (struct addrinfo *each = found; each && resolution->count < RESOLVER_MAX_ADDRESSES; each = each->ai_next) {
        struct sa *address = &resolution->addresses[resolution->count++];
        sa_set_sa(address, each->ai_addr);
        sa_set_port(address, port);
    }
    freeaddrinfo(found);
}

static int by_preference(const void *left, const void *right)
{
    const struct service *first = left, *second = right;
    return first->priority != second->priority ? (int)(first->priority - second->priority)
                                               : (int)(second->weight - first->weight);
}

static void add_services(struct look_up *look_up)
{
    static const char *const prefixes[] = {
        [SIP_TRANSP_UDP] = "_sip._udp", [SIP_TRANSP_TCP] = "_sip._tcp", [SIP_TRANSP_TLS] = "_sips._tcp"};
    struct arena *arena = look_up->arena;
    unsigned char answer[4096];
    int length = res_query(text_format(arena, "%s.%s", prefixes[look_up->transport], look_up->name), ns_c_in, ns_t_srv,
                           answer, sizeof answer);
    ns_msg message;
    if (length <= 0 || length > (int)sizeof answer || ns_initparse(answer, length, &message))
        return;
    LIST(struct service) services = {0};
    ns_rr record;
    for (int i = 0; !ns_parserr(&message, ns_s_an, i, &record); i++) {
        const unsigned char *data = ns_rr_rdata(record);
        char host[NS_MAXDNAME];
        if (ns_rr_type(record) == ns_t_srv && ns_rr_rdlen(record) > 6 &&
            dn_expand(answer, answer + length, data + 6, host, sizeof host) > 0)
            LIST_PUSH(arena, services,
                      (struct service){ns_get16(data), ns_get16(data + 2), ns_get16(data + 4), text_copy(arena, host)});
    }
    if (services.count)
        qsort(services.items, services.count, sizeof *services.items, by_preference);
    LIST_EACH (service, services)
        add_host(&look_up->resolution, service->host, service->port);
}

static void *resolve(void *data)
{
    struct look_up *look_up = data;
    struct sa literal;
    if (!look_up->port && sa_set_str(&literal, look_up->name, 0) && !text_equal(look_up->name, "localhost"))
        add_services(look_up);
    add_host(&look_up->resolution, look_up->name, sip_transp_port(look_up->transport, look_up->port));
    mqueue_push(finished, 0, look_up);
    return NULL;
}

static void on_finished([[maybe_unused]] int id, void *data, [[maybe_unused]] void *user)
{
    struct look_up *look_up = data;
    look_up->on_done(look_up->user, &look_up->resolution);
    arena_free(look_up->arena);
}

void resolver_start(const char *name, uint16_t port, enum sip_transp transport,
                    void (*on_done)(void *user, const struct resolution *resolution), void *user)
{
    if (!finished && mqueue_alloc(&finished, on_finished, NULL))
        abort();
    struct arena *arena = arena_new();
    struct look_up *look_up = ARENA_NEW(arena, struct look_up);
    *look_up = (struct look_up){arena, text_copy(arena, name), port, transport, on_done, user};
    pthread_t thread;
    if (!pthread_create(&thread, NULL, resolve, look_up)) {
        pthread_detach(thread);
        return;
    }
    look_up->resolution.failure = "no thread could be started";
    mqueue_push(finished, 0, look_up);
}
