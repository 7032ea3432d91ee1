/* Where a SIP host is: by its SRV records (RFC 3263) and the system's resolver, on a thread. */
#pragma once
#include "telephony/worker/libre.h"

enum { RESOLVER_MAX_ADDRESSES = 32 };

struct resolution {
    struct sa addresses[RESOLVER_MAX_ADDRESSES]; /* best first */
    size_t count;
    const char *failure; /* where there are none */
};

/* With port 0 the SRV records are asked first. on_done runs once, later. */
void resolver_start(const char *name, uint16_t port, enum sip_transp transport,
                    void (*on_done)(void *user, const struct resolution *resolution), void *user);
