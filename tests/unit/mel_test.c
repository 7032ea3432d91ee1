#include "speech/mel.h"
#include "support.h"

/* The values are those of the model's own front end, in Pipecat, for the same rising saw. */
TEST(the_spectrogram_is_the_one_that_the_model_was_trained_on)
{
    static const struct {
        size_t band, frame;
        float want;
    } points[] = {{0, 0, 1.061F},   {40, 300, -0.228F}, {5, 599, 0.780F},  {0, 650, 1.284F},
                  {9, 650, 1.581F}, {30, 700, 1.269F},  {79, 750, 1.054F}, {20, 799, 1.716F}};
    static int16_t saw[2 * MEL_RATE];
    static float features[MEL_BANDS][MEL_FRAMES];
    for (int64_t i = 0; i < (int64_t)COUNT_OF(saw); i++)
        saw[i] = (int16_t)((((i * i / 1000) + (i * 37)) % 2000) - 900);
    mel_compute(saw, COUNT_OF(saw), features);
    EACH_ROW (point, points)
        assert_float_equal(features[point->band][point->frame], point->want, 0.002);
}

RUN_TESTS(cmocka_unit_test(the_spectrogram_is_the_one_that_the_model_was_trained_on))
