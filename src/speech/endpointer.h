/* From the probability of speech in each window to the starts and ends of utterances. Private to this folder. */
#pragma once
#include <stdbool.h>

/* Lengths are in windows. Set the first three, and zero the rest. */
struct endpointer {
    unsigned silence_length, max_length;
    unsigned lull_length; /* the first part of that silence, which belongs to the utterance */
    bool is_in_utterance;
    unsigned run; /* of speech outside an utterance, and of silence inside one */
    unsigned length;
    unsigned past_lull; /* how many of the utterance's last windows are silence beyond a lull */
    unsigned since_reset, clear_run;
};

enum endpoint {
    ENDPOINT_NONE,
    ENDPOINT_START,
    ENDPOINT_END,
    ENDPOINT_RESET, /* the model should forget the stream: after long noise or music it is slow to hear speech */
};

enum endpoint endpointer_step(struct endpointer *endpointer, float probability);

bool endpointer_is_in_lull(const struct endpointer *endpointer);

/* At least 1: how many more windows it takes before an utterance can start, come to a lull or end. */
unsigned endpointer_windows_to_change(const struct endpointer *endpointer);
