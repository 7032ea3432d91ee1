/* The audio of recorded calls. It is erased with its conversation. */
#pragma once
#include "base/buffer.h"
#include "store/sql.h"

struct recording_part {
    const char *conversation;
    unsigned sample_rate;
    struct slice audio;
};

/* Does nothing once the conversation has been erased. */
void recordings_append(struct transaction *transaction, const struct recording_part *part);

struct recording_size {
    unsigned sample_rate;
    size_t bytes;
};

/* Fails the transaction if there is no recording. */
struct recording_size recordings_measure(struct transaction *transaction, const char *conversation);

/* Adds the audio from one byte up to another. */
void recordings_read(struct transaction *transaction, const char *conversation, size_t from, size_t until,
                     struct buffer *out);
