#include "document/media.h"

#include "base/token.h"
#include "document/reading.h"

enum { MAX_PICTURE_BYTES = 4 * 1024 * 1024, MAX_SOUND_BYTES = 32 * 1024 * 1024 }; /* in base64 */

static void take_picture(const struct reading *reading, const json *item)
{
    *(const char **)reading->user = text_copy(reading->arena, json_get_text(item, "jpeg"));
}

struct error *media_read_picture(struct arena *arena, const struct document_source *source, const char **out)
{
    return reading_run(&(struct reading){.arena = arena,
                                         .source = source,
                                         .program = SHIPPED_NAME,
                                         .job = "picture",
                                         .bytes_left = MAX_PICTURE_BYTES,
                                         .take = take_picture,
                                         .user = (void *)out});
}

static void take_samples(const struct reading *reading, const json *item)
{
    struct media_sound *sound = reading->user;
    struct arena *scratch = arena_new();
    struct slice samples;
    if (base64_decode(scratch, json_slice(json_get(item, "samples")), BASE64_STANDARD, &samples))
        buffer_add(&sound->samples, samples);
    sound->is_cut |= json_is_true(json_get(item, "is_cut"));
    arena_free(scratch);
}

struct error *media_read_sound(struct arena *arena, const struct document_source *source, struct media_sound *out)
{
    *out = (struct media_sound){.samples.arena = arena};
    return reading_run(&(struct reading){.arena = arena,
                                         .source = source,
                                         .program = SHIPPED_NAME,
                                         .job = "sound",
                                         .bytes_left = MAX_SOUND_BYTES,
                                         .take = take_samples,
                                         .user = out});
}
