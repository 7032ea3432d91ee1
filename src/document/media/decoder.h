/* The frames of a file's picture or sound. As in the reader of documents, a fault ends the process. */
#pragma once
#include "base/text.h"

#include <libavformat/avformat.h>

struct decoder;

struct decoder *decoder_open(struct arena *arena, struct slice bytes, enum AVMediaType type);

/* NULL at the end. The frame lasts until the next call. What is damaged is passed over, as players do. */
const AVFrame *decoder_next(struct decoder *decoder);

/* These write through reader/output.h. */
void picture_convert(struct arena *arena, struct slice bytes);
void sound_convert(struct arena *arena, struct slice bytes);
