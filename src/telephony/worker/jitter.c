#include "telephony/worker/jitter.h"

#include <stdlib.h>
#include <string.h>

/* A sender may start its numbers afresh without saying so. Then all its packets look late. */
enum { MAX_LATE_IN_A_ROW = 8, MAX_DISTANCE = 50 };

struct waiting_packet {
    int64_t arrived_at;
    size_t count;
    int16_t samples[];
};

static void pass(struct jitter *jitter, const int16_t *samples, size_t count)
{
    jitter->next++;
    jitter->last_count = count;
    if (!count)
        return;
    memmove(jitter->last, samples, count * sizeof *samples);
    jitter->on_audio(jitter->user, jitter->last, count);
}

/* Passes the next packet, or what stands in for it. */
static void advance(struct jitter *jitter)
{
    struct waiting_packet **slot = &jitter->waiting[jitter->next % JITTER_SLOTS], *packet = *slot;
    if (!packet) {
        for (size_t i = 0; i < jitter->last_count; i++)
            jitter->last[i] /= 2;
        pass(jitter, jitter->last, jitter->last_count);
        return;
    }
    *slot = NULL;
    jitter->waiting_count--;
    pass(jitter, packet->samples, packet->count);
    free(packet);
}

static void pass_ready(struct jitter *jitter)
{
    while (jitter->waiting[jitter->next % JITTER_SLOTS])
        advance(jitter);
}

static void keep(struct jitter *jitter, const struct jitter_packet *packet, int64_t now_ms)
{
    struct waiting_packet **slot = &jitter->waiting[packet->sequence % JITTER_SLOTS];
    if (*slot)
        return;
    size_t bytes = packet->count * sizeof *packet->samples;
    *slot = memory_zeroed(sizeof **slot + bytes);
    **slot = (struct waiting_packet){now_ms, packet->count};
    memcpy((*slot)->samples, packet->samples, bytes);
    jitter->waiting_count++;
}

void jitter_put(struct jitter *jitter, const struct jitter_packet *packet, int64_t now_ms)
{
    int16_t ahead = (int16_t)(packet->sequence - jitter->next);
    jitter->late_in_a_row = ahead < 0 ? jitter->late_in_a_row + 1 : 0;
    if (!jitter->has_started || packet->source != jitter->source || abs(ahead) > MAX_DISTANCE ||
        jitter->late_in_a_row > MAX_LATE_IN_A_ROW) {
        while (jitter->waiting_count)
            advance(jitter);
        jitter->has_started = true;
        jitter->source = packet->source;
        jitter->next = packet->sequence;
        jitter->late_in_a_row = ahead = 0;
    }
    for (; ahead >= JITTER_SLOTS; ahead--)
        advance(jitter);
    if (ahead > 0)
        keep(jitter, packet, now_ms);
    else if (ahead == 0)
        pass(jitter, packet->samples, packet->count);
    pass_ready(jitter);
}

static bool is_overdue(const struct jitter *jitter, int64_t now_ms)
{
    for (size_t i = 0; jitter->waiting_count && i < JITTER_SLOTS; i++)
        if (jitter->waiting[i] && now_ms - jitter->waiting[i]->arrived_at >= JITTER_WAIT_MS)
            return true;
    return false;
}

void jitter_tick(struct jitter *jitter, int64_t now_ms)
{
    while (is_overdue(jitter, now_ms)) {
        advance(jitter);
        pass_ready(jitter);
    }
}

void jitter_free(struct jitter *jitter)
{
    for (size_t i = 0; i < JITTER_SLOTS; i++)
        free(jitter->waiting[i]);
}
