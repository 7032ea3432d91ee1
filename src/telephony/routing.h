/* Which workspace, trunk and agent an incoming call is for. */
#pragma once
#include "telephony/office.h"

struct route {
    struct telephone *telephone;
    const struct trunk *trunk; /* NULL where the call is to be refused, and no one trunk is to hear of that */
    const char *agent;         /* NULL for a number that is not the trunk's */
};

/* Every workspace hears of a call. The one for which this is true routes it for all. */
bool routing_falls_to(const struct telephone *telephone, const json *incoming);

struct route routing_choose(struct arena *arena, struct telephone *telephone, const json *incoming);
