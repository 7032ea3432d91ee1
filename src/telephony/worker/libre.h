/* The parts of libre that the SIP process uses. Its own re.h would also declare a base64_encode. */
#pragma once
#include "base/text.h"
#include "net/gate.h"

#define HAVE_INTTYPES_H
#define HAVE_STDBOOL_H
#define HAVE_INET6
#define USE_OPENSSL
// clang-format off
#include <re_types.h>
#include <re_fmt.h>
#include <re_mbuf.h>
#include <re_msg.h>
#include <re_list.h>
#include <re_sa.h>
#include <re_httpauth.h>
#include <re_main.h>
#include <re_mem.h>
#include <re_mqueue.h>
#include <re_net.h>
#include <re_rtp.h>
#include <re_sdp.h>
#include <re_uri.h>
#include <re_sip.h>
#include <re_srtp.h>
#include <re_sys.h>
#include <re_tcp.h>
#include <re_telev.h>
#include <re_tls.h>
#include <re_tmr.h>
#include <re_udp.h>
// clang-format on

/* From its src/sip/sip.h. With these a dialog's request can go to an address of our choice, which NAT needs. */
int sip_dialog_encode(struct mbuf *mb, struct sip_dialog *dialog, uint32_t sequence, const char *method);
const char *sip_dialog_uri(const struct sip_dialog *dialog);
const struct uri *sip_dialog_route(const struct sip_dialog *dialog);

static inline struct slice slice_of_pl(const struct pl *text)
{
    return text->p ? (struct slice){text->p, text->l} : slice_of("");
}

/* For reading only. */
static inline struct mbuf mbuf_of_slice(struct slice bytes)
{
    return (struct mbuf){.buf = (uint8_t *)bytes.data, .size = bytes.length, .end = bytes.length};
}

static inline struct slice slice_of_mbuf(const struct mbuf *bytes)
{
    return (struct slice){(const char *)mbuf_buf(bytes), mbuf_get_left(bytes)};
}

static inline struct address address_of_sa(const struct sa *address)
{
    return address_from_socket(&address->u.sa);
}
