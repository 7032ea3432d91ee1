/* The keys of one leg. They come as signals (RFC 4733 or INFO), as tones in the sound, or as both at once. */
#pragma once
#include "base/arena.h"

/* Zero it and set the first two. */
struct keypad {
    void (*on_digit)(void *user, char digit);
    void *user;

    struct key_press {
        uint32_t timestamp;
        uint8_t code;
        int64_t heard_at_ms;
    } presses[4];
    size_t press_count;

    bool has_signals; /* so tones are no longer listened for */
    struct dtmf_rx_state_s *tones;
    char last_tone;
    int64_t tone_heard_at_ms;
};

/* For each packet of RFC 4733. */
void keypad_take_event(struct keypad *keypad, uint32_t timestamp, uint8_t code, int64_t now_ms);
void keypad_take_signal(struct keypad *keypad, char digit, int64_t now_ms);
void keypad_take_audio(struct keypad *keypad, const int16_t *samples, size_t count, int64_t now_ms);

/* Whether the last audio was a key's tone. */
bool keypad_is_sounding(const struct keypad *keypad);

void keypad_free(struct keypad *keypad);
