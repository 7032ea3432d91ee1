/* The server's hold on its SIP process, which it starts again whenever that dies or hangs. All workspaces share it. */
#pragma once
#include "base/loop.h"
#include "telephony/control.h"

struct sip_process;

/* All are borrowed. */
struct sip_process_options {
    const char *listen, *rtp_ports;
    const char *certificate; /* may be NULL */
};

/* It lives in arena, and does not run yet. */
struct sip_process *sip_process_new(struct arena *arena, struct loop *loop, const struct sip_process_options *options);

/* server is where the HTTP API listens. Blocks until SIP does. */
[[nodiscard]] struct error *sip_process_start(struct sip_process *process, const char *server);

/* Tells every listener {type: "draining"}, so that all workspaces stop taking calls at once. Accepts NULL. */
void sip_process_drain(struct sip_process *process);

/* Blocks while it says goodbye to its trunks. Accepts NULL. */
void sip_process_stop(struct sip_process *process);

/* NULL while it is not running, and for a NULL process. */
const char *sip_process_address(const struct sip_process *process);

/* While it is not running, the message is dropped. Accepts a NULL process. */
void sip_process_send(struct sip_process *process, const json *message);

#define SIP_PROCESS_TELL(process, type, id, ...) sip_process_tell((process), (type), (id), CONTROL_TEXTS(__VA_ARGS__))
void sip_process_tell(struct sip_process *process, const char *type, const char *id, const char *const *texts);

/* Hears every message of control.h, and {type: "gone"} when the process has ended. */
struct sip_listener {
    void (*on_message)(struct sip_listener *listener, const json *message);
    LIST_ENTRY(sip_listener) link;
};

void sip_process_listen(struct sip_process *process, struct sip_listener *listener);
void sip_process_forget(struct sip_listener *listener);
struct sip_listener *sip_process_first_listener(const struct sip_process *process);
