/* Sounds by which people show that they are listening. */
#pragma once
#include <stdbool.h>

/* Whether a transcript holds nothing but such sounds as "uh-huh" and "угу". */
bool backchannel_is_all(const char *text);
