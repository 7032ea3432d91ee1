/* The "voice" of an agent or a scenario. */
#pragma once
#include "speech/speech.h"

enum stock_phrase { PHRASE_SILENCE_PROMPT, PHRASE_GOODBYE, PHRASE_APOLOGY, PHRASE_FILLER };

struct voice_settings {
    const json *config;
    const struct speech *recogniser, *synthesiser;
    const char *language, *filler; /* either may be NULL */
    int64_t pause_ms, filler_after_ms, silence_timeout_ms, keypad_timeout_ms, max_duration_ms;
    int64_t silence_prompts;
    bool has_own_pause, allows_barge_in, records;
};

extern const char voice_settings_schema[];

/* Without a config *out stays NULL. */
[[nodiscard]] struct error *voice_settings_compile(struct compilation *compilation, const json *config,
                                                   const struct voice_settings **out);

/* The owner's words, or else ours. sounds_russian decides where no language is set. */
const char *voice_settings_phrase(const struct voice_settings *settings, enum stock_phrase phrase, bool sounds_russian);
