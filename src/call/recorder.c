#include "call/recorder.h"

#include "base/log.h"
#include "speech/audio.h"
#include "store/rows/recordings.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* Audio that is later than MAX_JITTER_MS follows a gap. */
enum { PART_MS = 5000, MAX_JITTER_MS = 300, SETTLED_MS = 1000, MAX_UNSTORED_MS = 60000 };

struct recorder {
    struct loop *loop;
    struct store *store;
    const char *conversation_id;
    unsigned sample_rate;
    int64_t stored_until_ms;
    struct buffer tracks[SIDE_COUNT]; /* from that moment on */
    struct buffer refused;            /* frames that the store has not taken, which lead the next part */
    struct part_write *write;         /* the last, while it is under way */
    struct timer next_part;
};

struct part_write {
    struct store_job job;
    struct recording_part part;
    struct recorder *recorder; /* NULL once a later part is on its way, or none will come */
};

static size_t position_of(const struct recorder *recorder, int64_t from_now_ms)
{
    return audio_bytes(recorder->sample_rate,
                       MAX(loop_now_ms(recorder->loop) + from_now_ms - recorder->stored_until_ms, 0));
}

static void pad(struct buffer *track, size_t length)
{
    static const char silence[4096];
    while (track->length < length)
        buffer_add(track, (struct slice){silence, MIN(length - track->length, sizeof silence)});
}

static void write_part(struct transaction *transaction, void *data)
{
    recordings_append(transaction, &((struct part_write *)data)->part);
}

static void on_written(void *data, struct error *error)
{
    struct part_write *write = data;
    struct recorder *recorder = write->recorder;
    if (recorder)
        recorder->write = NULL;
    bool is_kept = error && recorder &&
                   write->part.audio.length < audio_bytes(recorder->sample_rate, MAX_UNSTORED_MS) * SIDE_COUNT;
    if (is_kept)
        buffer_add(&recorder->refused, write->part.audio);
    if (error)
        log_error("a part of the recording of %s %s: %s", write->part.conversation, is_kept ? "waits" : "is lost",
                  error->message);
    arena_free(write->job.arena);
}

static void forget_write(struct recorder *recorder)
{
    if (recorder->write)
        recorder->write->recorder = NULL;
    recorder->write = NULL;
}

static void store_part(struct recorder *recorder, size_t track_bytes)
{
    size_t lead_bytes = recorder->refused.length, bytes = lead_bytes + (track_bytes * SIDE_COUNT);
    if (!bytes)
        return;
    struct arena *arena = arena_new();
    char *frames = memcpy(arena_reserve(arena, bytes), buffer_text(&recorder->refused), lead_bytes);
    buffer_free(&recorder->refused);
    for (size_t side = 0; side < SIDE_COUNT; side++) {
        struct buffer *track = &recorder->tracks[side];
        pad(track, track_bytes);
        for (size_t at = 0; at < track_bytes; at += SAMPLE_BYTES)
            memcpy(frames + lead_bytes + (at * SIDE_COUNT) + (side * SAMPLE_BYTES), track->data + at, SAMPLE_BYTES);
        buffer_drop_start(track, track_bytes);
    }
    struct part_write *write = ARENA_NEW(arena, struct part_write);
    *write = (struct part_write){
        {.arena = arena, .run = write_part, .done = on_written, .user = write, .is_concurrent = true},
        {text_copy(arena, recorder->conversation_id), recorder->sample_rate, {frames, bytes}},
        recorder};
    forget_write(recorder);
    recorder->write = write;
    store_write(recorder->store, &write->job);
}

static void store_settled(void *data)
{
    struct recorder *recorder = data;
    store_part(recorder, position_of(recorder, -SETTLED_MS));
    recorder->stored_until_ms = loop_now_ms(recorder->loop) - SETTLED_MS;
    timer_start(&recorder->next_part, recorder->loop, PART_MS, store_settled, recorder);
}

struct recorder *recorder_new(struct loop *loop, struct store *store, const char *conversation_id, unsigned sample_rate)
{
    struct recorder *recorder = memory_zeroed(sizeof *recorder);
    *recorder = (struct recorder){loop, store, conversation_id, sample_rate, loop_now_ms(loop)};
    timer_start(&recorder->next_part, loop, PART_MS, store_settled, recorder);
    return recorder;
}

void recorder_add_heard(struct recorder *recorder, enum side side, struct slice audio)
{
    if (!recorder)
        return;
    struct buffer *track = &recorder->tracks[side];
    int64_t began_ms = -audio_duration_ms(recorder->sample_rate, audio.length);
    if (track->length < position_of(recorder, began_ms - MAX_JITTER_MS))
        pad(track, position_of(recorder, began_ms));
    buffer_add(track, audio);
}

void recorder_queue(struct recorder *recorder, struct slice audio)
{
    if (!recorder)
        return;
    pad(&recorder->tracks[SIDE_COMPANY], position_of(recorder, 0));
    buffer_add(&recorder->tracks[SIDE_COMPANY], audio);
}

void recorder_clear_queue(struct recorder *recorder)
{
    if (recorder && recorder->tracks[SIDE_COMPANY].length > position_of(recorder, 0))
        buffer_truncate(&recorder->tracks[SIDE_COMPANY], position_of(recorder, 0));
}

void recorder_store_rest(struct recorder *recorder)
{
    if (recorder)
        store_part(recorder, MAX(recorder->tracks[SIDE_CALLER].length, recorder->tracks[SIDE_COMPANY].length));
}

void recorder_free(struct recorder *recorder)
{
    if (!recorder)
        return;
    for (size_t side = 0; side < SIDE_COUNT; side++)
        buffer_free(&recorder->tracks[side]);
    buffer_free(&recorder->refused);
    forget_write(recorder);
    timer_close(&recorder->next_part);
    free(recorder);
}
