#include "call/hearing.h"

#include "speech/recognition.h"

#include <stdlib.h>

enum {
    MAX_PARTS = 4, /* then a remark is handed over, though the talk goes on */
    MAX_PARTS_IN_RECOGNITION = 16,
    MAX_KEYS = 64,
    STALL_MS = 200,
    FILLING_MS = 40,
};

/* An utterance, or a run of keys. */
struct part {
    struct arena *arena;
    struct hearing *hearing;
    struct recognition *recognition;
    struct buffer text;
    const struct error *error;
    TAILQ_ENTRY(part) link;
};

struct hearing {
    struct hearing_options options;
    struct detector *detector;
    int64_t pause_ms, fed_at_ms;
    TAILQ_HEAD(, part) parts;
    size_t part_count;
    struct part *spoken, *typed; /* those that are still growing */
    struct timer stall, next_key;
};

static struct part *add_part(struct hearing *hearing)
{
    struct arena *arena = arena_new();
    struct part *part = ARENA_NEW(arena, struct part);
    *part = (struct part){arena, hearing, .text.arena = arena};
    TAILQ_INSERT_TAIL(&hearing->parts, part, link);
    hearing->part_count++;
    return part;
}

static void drop_first_part(struct hearing *hearing)
{
    struct part *part = TAILQ_FIRST(&hearing->parts);
    TAILQ_REMOVE(&hearing->parts, part, link);
    hearing->part_count--;
    recognition_cancel(part->recognition);
    arena_free(part->arena);
}

static void hand_over_if_whole(struct hearing *hearing)
{
    size_t ready = 0;
    const struct part *part = TAILQ_FIRST(&hearing->parts);
    for (; part && !part->recognition && part != hearing->spoken && part != hearing->typed;
         part = TAILQ_NEXT(part, link))
        ready++;
    if (!ready || (part && ready < MAX_PARTS))
        return;
    struct arena *arena = arena_new();
    struct buffer text = {.arena = arena};
    const struct error *error = NULL;
    for (; ready--; drop_first_part(hearing)) {
        part = TAILQ_FIRST(&hearing->parts);
        if (part->text.length)
            buffer_join(&text, " ", part->text.data);
        error = error ? error : error_copy(arena, part->error);
    }
    hearing->options.on_remark(hearing->options.user, buffer_text(&text), error);
    arena_free(arena);
}

static void on_recognised(void *data, const char *text, const struct error *error)
{
    struct part *part = data;
    part->recognition = NULL;
    part->error = error_copy(part->arena, error);
    buffer_add(&part->text, slice_of(text));
    hand_over_if_whole(part->hearing);
}

static void on_early(void *data, const char *words)
{
    const struct part *last = data;
    const struct hearing *hearing = last->hearing;
    struct buffer text = {0};
    bool is_known = *words && !hearing->typed;
    for (const struct part *part = TAILQ_FIRST(&hearing->parts); part != last; part = TAILQ_NEXT(part, link)) {
        is_known &= !part->recognition && !part->error;
        if (part->text.length)
            buffer_join(&text, " ", part->text.data);
    }
    buffer_join(&text, " ", words);
    if (hearing->options.on_early_words)
        hearing->options.on_early_words(hearing->options.user, is_known ? buffer_text(&text) : "");
    buffer_free(&text);
}

/* A phone may send nothing during silence, and the detector counts time in samples. */
static void fill_stall(void *data)
{
    static const char silence[FILLING_MS * 16 * SAMPLE_BYTES];
    struct hearing *hearing = data;
    int64_t now_ms = loop_now_ms(hearing->options.loop);
    for (; now_ms - hearing->fed_at_ms >= STALL_MS; hearing->fed_at_ms += FILLING_MS)
        detector_feed(hearing->detector,
                      (struct slice){silence, audio_bytes(hearing->options.sample_rate, FILLING_MS)});
    timer_start(&hearing->stall, hearing->options.loop, hearing->fed_at_ms + STALL_MS - now_ms, fill_stall, hearing);
}

static void on_speech_start(void *data)
{
    static const struct error behind = {ERROR_RATE_LIMITED, "too many utterances are waiting for the recogniser", ""};
    struct hearing *hearing = data;
    const struct hearing_options *options = &hearing->options;
    struct part *part = hearing->spoken = add_part(hearing);
    if (hearing->part_count > MAX_PARTS_IN_RECOGNITION)
        part->error = &behind;
    else
        part->recognition = recognition_start(options->fetcher, options->voice->recogniser,
                                              &(struct recognition_options){.sample_rate = options->sample_rate,
                                                                            .language = options->voice->language,
                                                                            .on_done = on_recognised,
                                                                            .user = part,
                                                                            .on_early = on_early});
    fill_stall(hearing);
    options->on_start(options->user, false);
}

static void on_speech_audio(void *data, struct slice audio)
{
    const struct part *part = ((struct hearing *)data)->spoken;
    if (part->recognition)
        recognition_feed(part->recognition, audio);
}

static void on_speech_lull(void *data)
{
    const struct part *part = ((struct hearing *)data)->spoken;
    if (part->recognition)
        recognition_anticipate(part->recognition);
}

static void on_speech_end(void *data)
{
    struct hearing *hearing = data;
    struct recognition *recognition = hearing->spoken->recognition;
    hearing->spoken = NULL;
    timer_stop(&hearing->stall);
    hearing->options.on_pause(hearing->options.user, hearing->pause_ms);
    if (recognition)
        recognition_finish(recognition);
    else
        hand_over_if_whole(hearing);
}

static void on_detector_error(void *data, const struct error *error)
{
    const struct hearing_options *options = &((struct hearing *)data)->options;
    options->on_deaf(options->user, error);
}

void hearing_take_audio(struct hearing *hearing, struct slice audio)
{
    const struct hearing_options *options = &hearing->options;
    if (hearing->pause_ms != options->voice->pause_ms && !hearing->spoken) {
        hearing->pause_ms = options->voice->pause_ms;
        detector_free(hearing->detector);
        hearing->detector = detector_new(options->detectors,
                                         &(struct detector_options){options->sample_rate, hearing->pause_ms,
                                                                    on_speech_start, on_speech_audio, on_speech_lull,
                                                                    on_speech_end, on_detector_error, hearing});
    }
    hearing->fed_at_ms = loop_now_ms(options->loop);
    detector_feed(hearing->detector, audio);
}

static void end_keys(void *data)
{
    struct hearing *hearing = data;
    hearing->typed = NULL;
    timer_stop(&hearing->next_key);
    hearing->options.on_pause(hearing->options.user, 0);
    hand_over_if_whole(hearing);
}

void hearing_take_key(struct hearing *hearing, char key)
{
    const struct hearing_options *options = &hearing->options;
    if (!hearing->typed)
        hearing->typed = add_part(hearing);
    struct buffer *keys = &hearing->typed->text;
    options->on_start(options->user, true);
    if (key != '#' || !keys->length)
        buffer_add_byte(keys, key);
    if (key == '#' || keys->length == MAX_KEYS)
        end_keys(hearing);
    else
        timer_start(&hearing->next_key, options->loop, options->voice->keypad_timeout_ms, end_keys, hearing);
}

void hearing_finish(struct hearing *hearing)
{
    if (!hearing)
        return;
    detector_free(hearing->detector);
    hearing->detector = NULL;
    if (hearing->spoken)
        on_speech_end(hearing);
    if (hearing->typed)
        end_keys(hearing);
}

void hearing_set_voice(struct hearing *hearing, const struct voice_settings *voice)
{
    hearing->options.voice = voice;
}

bool hearing_is_busy(const struct hearing *hearing)
{
    return hearing && hearing->part_count;
}

bool hearing_awaits_words(const struct hearing *hearing)
{
    return hearing->part_count && !hearing->spoken && !hearing->typed;
}

struct hearing *hearing_new(const struct hearing_options *options)
{
    struct hearing *hearing = memory_zeroed(sizeof *hearing);
    hearing->options = *options;
    TAILQ_INIT(&hearing->parts);
    return hearing;
}

void hearing_free(struct hearing *hearing)
{
    if (!hearing)
        return;
    while (hearing->part_count)
        drop_first_part(hearing);
    detector_free(hearing->detector);
    timer_close(&hearing->stall);
    timer_close(&hearing->next_key);
    free(hearing);
}
