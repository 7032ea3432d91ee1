#include "speech/endpointer.h"

#include <sys/param.h>

/* bench/detector measures what these give. */
enum { ONSET_LENGTH = 2, RESET_INTERVAL = 64, RESET_CLEAR_LENGTH = 5 };
static const float starts_speech = 0.5F, keeps_speech = 0.35F, clearly_no_speech = 0.1F;

static enum endpoint change(struct endpointer *endpointer, enum endpoint endpoint)
{
    endpointer->is_in_utterance = endpoint == ENDPOINT_START;
    endpointer->run = endpointer->length = endpointer->clear_run = 0;
    return endpoint;
}

enum endpoint endpointer_step(struct endpointer *endpointer, float probability)
{
    endpointer->since_reset++;
    if (endpointer->is_in_utterance) {
        endpointer->run = probability < keeps_speech ? endpointer->run + 1 : 0;
        endpointer->past_lull = endpointer->run - MIN(endpointer->run, endpointer->lull_length);
        bool is_over = ++endpointer->length >= endpointer->max_length || endpointer->run >= endpointer->silence_length;
        return is_over ? change(endpointer, ENDPOINT_END) : ENDPOINT_NONE;
    }
    endpointer->past_lull = 0;
    endpointer->run = probability >= starts_speech ? endpointer->run + 1 : 0;
    if (endpointer->run >= ONSET_LENGTH)
        return change(endpointer, ENDPOINT_START);
    endpointer->clear_run = probability < clearly_no_speech ? endpointer->clear_run + 1 : 0;
    if (endpointer->since_reset < RESET_INTERVAL || endpointer->clear_run < RESET_CLEAR_LENGTH)
        return ENDPOINT_NONE;
    endpointer->since_reset = 0;
    return ENDPOINT_RESET;
}

bool endpointer_is_in_lull(const struct endpointer *endpointer)
{
    return endpointer->is_in_utterance && endpointer->run >= endpointer->lull_length;
}

unsigned endpointer_windows_to_change(const struct endpointer *endpointer)
{
    if (!endpointer->is_in_utterance)
        return ONSET_LENGTH - endpointer->run;
    unsigned next_run = endpointer_is_in_lull(endpointer) ? endpointer->silence_length : endpointer->lull_length;
    return MIN(next_run - endpointer->run, endpointer->max_length - endpointer->length);
}
