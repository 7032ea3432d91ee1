/*
 * The jitter buffer. Recognition needs packets in order but not evenly spaced, so one that is next passes at once.
 * Only a gap makes the later ones wait; if it stays open, the sound before it is repeated, fading.
 */
#pragma once
#include "base/arena.h"

enum { JITTER_WAIT_MS = 80, JITTER_SLOTS = 16, JITTER_MAX_SAMPLES = 1440 };

struct jitter_packet {
    uint32_t source;
    uint16_t sequence;
    const int16_t *samples;
    size_t count; /* 0 for a packet that takes a number but has no sound, such as a key's */
};

/* Zero it and set the first two. */
struct jitter {
    void (*on_audio)(void *user, const int16_t *samples, size_t count);
    void *user;

    bool has_started;
    uint32_t source;
    uint16_t next;
    unsigned late_in_a_row, waiting_count;
    struct waiting_packet *waiting[JITTER_SLOTS];
    int16_t last[JITTER_MAX_SAMPLES];
    size_t last_count;
};

void jitter_put(struct jitter *jitter, const struct jitter_packet *packet, int64_t now_ms);

/* Gives up the gaps that have been open too long. */
void jitter_tick(struct jitter *jitter, int64_t now_ms);

void jitter_free(struct jitter *jitter);
