/* A stranger's picture or sound, decoded in a sealed process. Both block, and report faults as document_read does. */
#pragma once
#include "document/source.h"

enum {
    MEDIA_PICTURE_SIDE = 1568, /* providers shrink a larger one, or refuse it */
    MEDIA_MAX_MEGAPIXELS = 110,
    MEDIA_SAMPLE_RATE = 16000,
    MEDIA_MAX_MINUTES = 10,
};

/* JPEG, PNG, WebP or GIF, as a JPEG in base64: upright, on white, with no side over the limit and no metadata. */
[[nodiscard]] struct error *media_read_picture(struct arena *arena, const struct document_source *source,
                                               const char **out);

struct media_sound {
    struct buffer samples; /* one channel of 16 bits */
    bool is_cut;           /* at the limit */
};

/* Also of a video. */
[[nodiscard]] struct error *media_read_sound(struct arena *arena, const struct document_source *source,
                                             struct media_sound *out);
