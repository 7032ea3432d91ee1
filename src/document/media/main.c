/* beseda-media picture|sound: seals itself, then decodes the one file that the server has given it. */
#include "document/media/decoder.h"
#include "document/reader/input.h"
#include "document/reader/output.h"
#include "process/parent.h"

int main(int count, char **words)
{
    parent_attach("beseda-media", PARENT_DIES_TOGETHER);
    struct arena *arena = arena_new();
    parent_receive(arena);
    struct slice bytes = input_map();
    av_log_set_level(AV_LOG_QUIET);
    input_seal(arena);
    if (count > 1 && text_equal(words[1], "picture"))
        picture_convert(arena, bytes);
    else
        sound_convert(arena, bytes);
    output_end();
}
