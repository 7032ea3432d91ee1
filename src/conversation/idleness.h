/* A conversation that waits for a person does not end as idle: it is left unwatched until something happens in it. */
#pragma once
#include "conversation/turn.h"

/* For turn_finish. */
void idleness_note_input(struct turn *turn);
