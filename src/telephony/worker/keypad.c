#include "telephony/worker/keypad.h"

#include "telephony/worker/libre.h"
#include "telephony/worker/spandsp.h"

enum { SAME_PRESS_MS = 500, MAX_KEY_CODE = 15, PERHAPS_A_TONE = 'x' };

void keypad_take_signal(struct keypad *keypad, char digit, int64_t now_ms)
{
    /* A gateway lets the start of a tone through before it knows it for one. */
    bool was_heard =
        !keypad->has_signals && digit == keypad->last_tone && now_ms - keypad->tone_heard_at_ms < SAME_PRESS_MS;
    keypad->has_signals = true;
    if (!was_heard)
        keypad->on_digit(keypad->user, digit);
}

/* A press is sent many times with one timestamp. Any of its packets may be the first to arrive. */
void keypad_take_event(struct keypad *keypad, uint32_t timestamp, uint8_t code, int64_t now_ms)
{
    if (code > MAX_KEY_CODE)
        return;
    for (size_t i = 0; i < MIN(keypad->press_count, COUNT_OF(keypad->presses)); i++) {
        struct key_press *press = &keypad->presses[i];
        if (press->timestamp == timestamp && press->code == code && now_ms - press->heard_at_ms < SAME_PRESS_MS) {
            press->heard_at_ms = now_ms;
            return;
        }
    }
    keypad->presses[keypad->press_count++ % COUNT_OF(keypad->presses)] =
        (struct key_press){.timestamp = timestamp, .code = code, .heard_at_ms = now_ms};
    keypad_take_signal(keypad, (char)telev_code2digit(code), now_ms);
}

bool keypad_is_sounding(const struct keypad *keypad)
{
    int status = keypad->tones && !keypad->has_signals ? spandsp.dtmf_rx_status(keypad->tones) : 0;
    return status && status != PERHAPS_A_TONE;
}

void keypad_take_audio(struct keypad *keypad, const int16_t *samples, size_t count, int64_t now_ms)
{
    if (keypad->has_signals)
        return;
    if (!keypad->tones)
        keypad->tones = spandsp.dtmf_rx_init(NULL, NULL, NULL);
    spandsp.dtmf_rx(keypad->tones, samples, (int)count);
    if (keypad_is_sounding(keypad))
        keypad->tone_heard_at_ms = now_ms;
    for (char digit[2]; spandsp.dtmf_rx_get(keypad->tones, digit, 1);)
        keypad->on_digit(keypad->user, keypad->last_tone = *digit);
}

void keypad_free(struct keypad *keypad)
{
    if (keypad->tones)
        spandsp.dtmf_rx_free(keypad->tones);
}
