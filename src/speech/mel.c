#include "speech/mel.h"

#include <complex.h>
#include <math.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/param.h>

/* The window is a square, so its transform is two rounds of short ones. */
enum { SIDE = 20, WINDOW = SIDE * SIDE, BINS = (WINDOW / 2) + 1, HOP = MEL_SAMPLES / MEL_FRAMES };

static float complex roots[WINDOW];
static float corners[MEL_BANDS + 2]; /* of the bands' triangles, in hertz */

/* Slaney's scale is linear up to 1 kHz, which is 15 mels. */
static void make_tables(void)
{
    double step = log(6.4) / 27, top = 15 + (log(MEL_RATE / 2000.0) / step);
    for (int i = 0; i < WINDOW; i++)
        roots[i] = (float complex)cexp(-2 * M_PI * I * i / WINDOW);
    for (int i = 0; i < MEL_BANDS + 2; i++) {
        double mels = top * i / (MEL_BANDS + 1);
        corners[i] = (float)(mels < 15 ? mels * 200 / 3 : 1000 * exp(step * (mels - 15)));
    }
}

static void measure_powers(const float frame[WINDOW], float powers[BINS])
{
    float complex columns[SIDE][SIDE] = {0};
    for (size_t bin = 0; bin < SIDE; bin++)
        for (size_t row = 0; row < SIDE; row++)
            for (size_t column = 0; column < SIDE; column++)
                columns[bin][column] += frame[(row * SIDE) + column] * roots[row * bin * SIDE % WINDOW];
    for (size_t bin = 0; bin < BINS; bin++) {
        float complex sum = 0;
        for (size_t column = 0; column < SIDE; column++)
            sum += columns[bin % SIDE][column] * roots[column * bin % WINDOW];
        powers[bin] = (crealf(sum) * crealf(sum)) + (cimagf(sum) * cimagf(sum));
    }
}

static float measure_band(const float powers[BINS], size_t band)
{
    static const float bin_hertz = (float)MEL_RATE / WINDOW;
    float low = corners[band], middle = corners[band + 1], high = corners[band + 2], sum = 0;
    for (size_t bin = (size_t)(low / bin_hertz) + 1; bin < BINS && (float)bin * bin_hertz < high; bin++) {
        float hertz = (float)bin * bin_hertz;
        sum += powers[bin] * fminf((hertz - low) / (middle - low), (high - hertz) / (high - middle));
    }
    return log10f(fmaxf(sum * 2 / (high - low), 1e-10F));
}

void mel_compute(const int16_t *samples, size_t count, float out[MEL_BANDS][MEL_FRAMES])
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_tables);
    int padding = MEL_SAMPLES - (int)MIN(count, MEL_SAMPLES);
    samples += count - (MEL_SAMPLES - padding);
    double mean = 0, square = 0;
    for (int i = 0; i < MEL_SAMPLES - padding; i++) {
        mean += (double)samples[i] / MEL_SAMPLES;
        square += (double)samples[i] * samples[i] / MEL_SAMPLES;
    }
    float scale = (float)(1 / sqrt(square - (mean * mean) + (1e-7 * 32768 * 32768))), loudest = -INFINITY;
    float frame[WINDOW], powers[BINS];
    for (int step = 0; step < MEL_FRAMES; step++) {
        int start = (step * HOP) - (WINDOW / 2);
        bool is_silent_again = step && start + WINDOW < padding;
        for (int i = 0; i < WINDOW && !is_silent_again; i++) {
            int mirrored = MEL_SAMPLES - 1 - abs(MEL_SAMPLES - 1 - abs(start + i));
            float sample = mirrored < padding ? 0 : (float)samples[mirrored - padding];
            frame[i] = (sample - (float)mean) * scale * (1 - crealf(roots[i])) / 2;
        }
        if (!is_silent_again)
            measure_powers(frame, powers);
        for (size_t band = 0; band < MEL_BANDS; band++) {
            out[band][step] = is_silent_again ? out[band][0] : measure_band(powers, band);
            loudest = fmaxf(loudest, out[band][step]);
        }
    }
    for (size_t band = 0; band < MEL_BANDS; band++)
        for (size_t step = 0; step < MEL_FRAMES; step++)
            out[band][step] = (fmaxf(out[band][step], loudest - 8) + 4) / 4;
}
