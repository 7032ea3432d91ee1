/* The SIP process. Everything in it runs on libre's loop, but for the pacer and the look-up of names. */
#pragma once
#include "telephony/control.h"

#include <stdint.h>

struct worker {
    struct sip *sip;
    const char *server; /* the address of the audio WebSocket */
    uint16_t first_port, last_port;
};

extern struct worker worker;

/* Serves the control socket until it closes, then hangs up every call and exits. */
[[gnu::noreturn]] void sip_worker_run(struct arena *arena);

#define WORKER_TELL(type, id, ...) worker_tell((type), (id), CONTROL_TEXTS(__VA_ARGS__))
void worker_tell(const char *type, const char *id, const char *const *texts);
