/* What a recogniser's text is worth. Private to this folder. */
#pragma once
#include <stdbool.h>

/* Whether a trimmed transcript is only what Whisper writes for a noise, having been trained on subtitles. */
bool transcript_is_noise(const char *text);
