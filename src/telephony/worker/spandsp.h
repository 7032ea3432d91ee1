/* spandsp, for G.722 and for the tones of keys. Only the SIP process loads it. */
#pragma once
#include "base/error.h"

// clang-format off
#include <spandsp/telephony.h>
#include <spandsp/logging.h>
#include <spandsp/super_tone_rx.h>
#include <spandsp/dtmf.h>
#include <spandsp/g722.h>
// clang-format on

#define SPANDSP_FUNCTIONS(X) \
    X(g722_encode_init) \
    X(g722_encode) \
    X(g722_encode_free) \
    X(g722_decode_init) \
    X(g722_decode) \
    X(g722_decode_free) \
    X(dtmf_rx_init) \
    X(dtmf_rx) \
    X(dtmf_rx_get) \
    X(dtmf_rx_status) \
    X(dtmf_rx_free)

extern struct spandsp {
#define X(name) __typeof__(name) *(name);
    SPANDSP_FUNCTIONS(X)
#undef X
} spandsp;

[[nodiscard]] struct error *spandsp_load(struct arena *arena);
