#include "support.h"
#include "telephony/worker/g711.h"
#include "telephony/worker/jitter.h"

#include <stdlib.h>

TEST(every_code_survives_decoding_and_encoding)
{
    enum { MU_MINUS_ZERO = 0x7f, MU_ZERO = 0xff };
    for (int code = 0; code <= UINT8_MAX; code++) {
        assert_int_equal(g711_encode(G711_A, g711_decode(G711_A, code)), code);
        assert_int_equal(g711_encode(G711_MU, g711_decode(G711_MU, code)), code == MU_MINUS_ZERO ? MU_ZERO : code);
    }
    for (int sample = INT16_MIN; sample <= INT16_MAX; sample++)
        for (enum g711_law law = G711_MU; law <= G711_A; law++)
            assert_in_range(abs(g711_decode(law, g711_encode(law, (int16_t)sample)) - sample), 0,
                            8 + (abs(sample) / 31));
}

/* Packets come 20 ms apart, and each holds one sample: 100 times its last two digits. A lost one is half the last. */
static const struct {
    const char *name;
    int sequences[8];
    const char *want;
} jitter_cases[] = {
    {"in order", {1, 2, 3}, "100 200 300 "},
    {"reordered", {1, 3, 4, 2, 5}, "100 200 300 400 500 "},
    {"repeated", {1, 1, 3, 3, 2, 2}, "100 200 300 "},
    {"lost", {1, 2, 5}, "100 200 100 50 500 "},
    {"too late to wait for", {1, 3, 4, 5, 6, 7, 2}, "100 50 300 400 500 600 700 "},
    {"the numbers wrap", {65534, 65536, 65535, 65537}, "3400 3500 3600 3700 "},
    {"the sender starts afresh", {1, 2, 9001, 9002}, "100 200 100 200 "},
};

static void note_sample(void *heard, const int16_t *samples, [[maybe_unused]] size_t count)
{
    buffer_format(heard, "%d ", *samples);
}

TEST(the_jitter_buffer_restores_order)
{
    EACH_ROW (row, jitter_cases) {
        struct buffer heard = {0};
        struct jitter jitter = {note_sample, &heard};
        int64_t now_ms = 0;
        for (const int *sequence = row->sequences; *sequence; sequence++, now_ms += FRAME_MS) {
            jitter_put(&jitter, &(struct jitter_packet){1, *sequence, &(int16_t){*sequence % 100 * 100}, 1}, now_ms);
            jitter_tick(&jitter, now_ms);
        }
        jitter_tick(&jitter, now_ms + JITTER_WAIT_MS);
        expect_text(row->name, heard.data, row->want);
        jitter_free(&jitter);
        buffer_free(&heard);
    }
}

RUN_TESTS(cmocka_unit_test(every_code_survives_decoding_and_encoding),
          cmocka_unit_test(the_jitter_buffer_restores_order))
