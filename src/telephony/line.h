/* A phone call as the server sees it: a line of a trunk, and a conversation that starts before anyone answers. */
#pragma once
#include "store/rows/calls.h"
#include "telephony/office.h"

void lines_take_message(struct telephone *telephone, const json *message);

/* For a call that the queue has claimed, with the line that it has taken for it. */
void lines_dial(struct telephone *telephone, const char *line_id, const struct call_row *call);

/* For a dialled call whose answer is now in the store. Had it spoken sooner, a crash could make it speak twice. */
void lines_connect(struct telephone *telephone, const char *line_id);

void lines_cancel(struct telephone *telephone, const char *call_id);

/* For a server that stops. */
void lines_hang_up(struct telephone *telephone, bool includes_answered);

/* Whether any but an answered call still needs the dialog. */
bool lines_are_ending(const struct telephone *telephone);

size_t lines_count(const struct telephone *telephone, const char *trunk);
