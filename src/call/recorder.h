/* Lays the two sides of a call on one time line, and stores it every few seconds. */
#pragma once
#include "store/store.h"

enum side { SIDE_CALLER, SIDE_COMPANY, SIDE_COUNT };

struct recorder;

/* conversation_id is borrowed. */
struct recorder *recorder_new(struct loop *loop, struct store *store, const char *conversation_id,
                              unsigned sample_rate);

/* These accept NULL, for a call that is not recorded. */

/* Audio that has just arrived. */
void recorder_add_heard(struct recorder *recorder, enum side side, struct slice audio);

/* Audio that plays now, or after what was queued before it. */
void recorder_queue(struct recorder *recorder, struct slice audio);
void recorder_clear_queue(struct recorder *recorder);

/* It is on disk before any write that follows. */
void recorder_store_rest(struct recorder *recorder);

void recorder_free(struct recorder *recorder);
