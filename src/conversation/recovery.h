/* Keeps the promise that every call gets one result, when its turn could not give it one. */
#pragma once
#include "conversation/turn.h"

/* Gives each open call this error, or "outcome unknown" if it is a write that started. Drops a pending approval. */
void recovery_close_calls(struct turn *turn, enum error_code code, const char *message);

/* Closes the turn that the loaded log leaves open. Returns that turn's answer. */
const json *recovery_close_turn(struct turn *turn);

/* Closes the turns that a node which has gone, or a failure of the store, left open. Tries until it has. */
void recovery_sweep_soon(struct dialog *dialog, int64_t delay_ms);

/* For the dialog's own start and end. */
struct recovery_sweep *recovery_sweep_start(struct dialog *dialog);
void recovery_sweep_stop(struct recovery_sweep *sweep);
