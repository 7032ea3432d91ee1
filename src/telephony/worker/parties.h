/* Who is calling whom, as an INVITE spells it. Anything but a plain number or name is left out. */
#pragma once
#include "base/json.h"
#include "telephony/worker/libre.h"

/* The numbers that may be the one that was dialled, the likeliest first. */
json *parties_called(struct arena *arena, const struct sip_msg *invite);

/* NULL for a hidden number. */
const char *parties_caller(struct arena *arena, const struct sip_msg *invite);

/* What a PBX has added to say what the call is about: {name: value}, or NULL. */
json *parties_headers(struct arena *arena, const struct sip_msg *invite);
