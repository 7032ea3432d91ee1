/* A conversation among several nodes: waiting for another's turn, and hearing what it has stored. Private. */
#pragma once
#include "conversation/conversation.h"

void peers_start(struct dialog *dialog);
void peers_stop(struct dialog *dialog);

/* Its next input is back in the inbox, and starts again when the other node's turn may be over. */
void peers_wait(struct conversation *conversation);
void peers_stop_waiting(struct conversation *conversation);

/* The store has refused to close its turn, so whoever waits for it elsewhere is refused too. */
void peers_tell_stuck(const struct conversation *conversation);
