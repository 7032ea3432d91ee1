/*
 * Caps the TCP and TLS connections from addresses of no trunk, which could else take the descriptors that calls need.
 * libre takes every connection and tells nobody, so the linker sends its accept() here (see libraries.cmake).
 */
#include "telephony/worker/carrier.h"

#include <sys/socket.h>

enum { MAX_STRANGERS = 100 };

struct stranger {
    int descriptor;
    struct sa address;
};

/* libre may have closed it, and the descriptor may be another's by now. */
static bool is_still_there(const struct stranger *stranger)
{
    struct sa peer = {.len = sizeof peer.u};
    return sa_isset(&stranger->address, SA_ALL) && !getpeername(stranger->descriptor, &peer.u.sa, &peer.len) &&
           sa_cmp(&peer, &stranger->address, SA_ALL);
}

/* The oldest makes room, so that a carrier whose address is not listed yet still gets its 403 and a line in the log. */
static void admit(struct stranger newcomer)
{
    static struct stranger newest[MAX_STRANGERS];
    static size_t count;
    struct stranger *oldest = &newest[count++ % MAX_STRANGERS];
    if (is_still_there(oldest) && !carriers_own(&oldest->address))
        shutdown(oldest->descriptor, SHUT_RDWR); /* libre reads the end, and closes it */
    *oldest = newcomer;
}

int strangers_accept(int listener, struct sockaddr *address, socklen_t *length) __asm__("__wrap_accept");

int strangers_accept(int listener, struct sockaddr *address, socklen_t *length)
{
    struct stranger newcomer = {accept4(listener, address, length, 0)};
    if (newcomer.descriptor >= 0 && !sa_set_sa(&newcomer.address, address) && !carriers_own(&newcomer.address))
        admit(newcomer);
    return newcomer.descriptor;
}
