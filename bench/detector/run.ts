// Speech detectors on noisy telephone audio. "run.ts tuning" takes the other phrases and noises, for choosing thresholds.
import assert from 'node:assert/strict';
import { percentile, printTable } from '../measure.ts';
import { detect, SILENCE_MS } from './detect.ts';
import { mix, noise, phrases, RATE, type Span } from './recordings.ts';

const isTuning = process.argv[2] === 'tuning';
const noises = isTuning
  ? ['white-noise', 'storm', 'boat', 'waves', 'summer-night', 'stream']
  : ['city', 'train', 'wind', 'rain', 'birds', 'fireplace', 'coffee-shop', 'music'];
const ratios = [30, 15, 5];
const phrasesPerMix = 10;
const pauseMs = 2500;
const noiseAloneMs = 30_000;

const detectors: Record<string, string[]> = {
  Silero: ['silero'],
  'WebRTC, mode 2': ['webrtc', '2'],
  'WebRTC, mode 3': ['webrtc', '3'],
  'Energy over -35 dBFS': ['energy', '-35'],
};

class Score {
  phrases = 0;
  delays: number[] = [];
  /** From the last sound of each phrase that was found whole to the end of its utterance. */
  pauses: number[] = [];
  falseStarts = new Map<string, number>();
  cpuMs = 0;
  audioMs = 0;

  /** A phrase is found whole if one utterance starts within it and ends within a second after the silence wait. */
  add(background: string, spans: Span[], found: Span[]): void {
    const startsIn = ({ startMs, endMs }: Span): Span[] =>
      found.filter((utterance) => utterance.startMs > startMs && utterance.startMs <= endMs + 200);
    for (const span of spans) {
      const [first, second] = startsIn(span);
      this.phrases++;
      if (!first) continue;
      this.delays.push(first.startMs - span.startMs);
      const pause = first.endMs - span.endMs;
      if (!second && pause >= 0 && pause <= SILENCE_MS + 1000) this.pauses.push(pause);
    }
    const count = found.length - spans.flatMap(startsIn).length;
    this.falseStarts.set(background, (this.falseStarts.get(background) ?? 0) + count);
  }
}

const rows = ratios.flatMap((snr) =>
  Object.entries(detectors).map(([name, words]) => ({ snr, name, words, score: new Score() })),
);
const spoken = phrases(noises.length * phrasesPerMix, isTuning ? 0 : 1);
for (const [index, background] of noises.entries()) {
  const [part, samples] = [spoken.slice(index * phrasesPerMix, (index + 1) * phrasesPerMix), noise(background)];
  for (const snr of ratios) {
    const { audio, spans } = mix(part, samples, { snr, pauseMs, tailMs: noiseAloneMs });
    for (const { words, score } of rows.filter((row) => row.snr === snr)) {
      const { found, cpuMs } = detect(words, audio);
      score.add(background, spans, found);
      score.cpuMs += cpuMs;
      score.audioMs += (audio.length / 2 / RATE) * 1000;
    }
  }
}

const quietMinutes = (noises.length * (phrasesPerMix * pauseMs + noiseAloneMs)) / 60_000;
printTable(
  `${spoken.length} phrases in ${noises.length} kinds of noise, with ${quietMinutes.toFixed(1)} minutes of noise alone`,
  [
    [
      'Speech over noise',
      'Detector',
      'Found whole',
      'False starts a minute',
      'Most in',
      'Start after, ms: median',
      '95%',
      'End after, ms: least',
      'Median',
      'CPU, % of a core',
    ],
    ...rows.map(({ snr, name, score }) => {
      const counts = [...score.falseStarts].sort(([, a], [, b]) => b - a);
      const total = counts.reduce((sum, [, count]) => sum + count, 0);
      return [
        `${snr} dB`,
        name,
        `${Math.round((100 * score.pauses.length) / score.phrases)}%`,
        (total / quietMinutes).toFixed(1),
        total ? (counts[0]?.[0] ?? '') : '',
        ...[0.5, 0.95].map((share) => percentile(score.delays, share).toFixed(0)),
        ...[Math.min(...score.pauses), percentile(score.pauses, 0.5)].map((ms) => ms.toFixed(0)),
        ((100 * score.cpuMs) / score.audioMs).toFixed(3),
      ];
    }),
  ],
);
assert.ok(
  rows.every(({ snr, score }) => snr < 30 || score.pauses.length > score.phrases / 2),
  'a detector misses nearly clean speech, so it is run wrongly',
);
