// Finished sentences and broken ones, from Asterisk's recorded prompts. Their published transcripts give the labels.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import {
  type Language,
  mix,
  noise,
  promptsFolder,
  RATE,
  recording,
  shared,
  type Span,
} from '../detector/recordings.ts';
import { BYTES_PER_MS } from '../voice/callers.ts';

export type Kind = 'finished' | 'sentence' | 'number';

export interface Case {
  kind: Kind;
  audio: Buffer;
  /** The stretches of speech, between which the caller pauses. */
  spans: Span[];
  /** Each has some bytes from its middle, by which a mock knows that it was sent. */
  words: { text: string; sample: Buffer }[];
}

interface Prompt {
  text: string;
  samples: Float32Array;
}

const TAIL_MS = 4200;
const PAUSES_MS = [300, 500, 700, 900, 1100, 1300, 1500];
const COUNTS = { finished: 24, sentence: 20, number: 8 };
const city = noise('city');

function transcripts(language: Language): Map<string, string> {
  const name = `asterisk-core-sounds-${language}`;
  const text = String(gunzipSync(readFileSync(shared(name, `doc/${name}/core-sounds-${language}.txt.gz`))));
  return new Map([...text.matchAll(/^([\w/-]+): *(.+?)\s*$/gm)].map(([, file = '', words = '']) => [file, words]));
}

function joinPrompts(prompts: Prompt[]): Prompt {
  const samples = Float32Array.from(prompts.flatMap((prompt) => [...prompt.samples]));
  return { text: prompts.map(({ text }) => text).join(' '), samples };
}

/** The words have no punctuation, which would give the label away. */
function makeCase(kind: Kind, parts: Prompt[], index: number): Case {
  const pauseMs = parts.length > 1 ? (PAUSES_MS[index % PAUSES_MS.length] ?? 0) : 500;
  const background = city.subarray((index % 20) * RATE + parts.length * 997);
  const speech = parts.map(({ samples }) => samples);
  const { audio, spans } = mix(speech, background, { snr: 25, pauseMs, tailMs: TAIL_MS });
  const words = spans.flatMap(({ startMs, endMs }, part) =>
    (parts[part]?.text.match(/[\p{L}\d'-]+/gu) ?? []).map((text, place, all) => {
      const at = Math.round(startMs + ((place + 0.5) / all.length) * (endMs - startMs)) * BYTES_PER_MS;
      return { text, sample: audio.subarray(at, at + 128) };
    }),
  );
  return { kind, audio, spans, words };
}

function casesIn(language: Language, half: number): Case[] {
  const texts = transcripts(language);
  const path = (name: string): string => join(promptsFolder(language), `${name}.wav`);
  const prompt = (name: string): Prompt => ({ text: texts.get(name) ?? '', samples: recording(path(name)) });
  const digits = (group: string): Prompt => joinPrompts([...group].map((digit) => prompt(`digits/${digit}`)));
  const isOurs = (_: unknown, index: number): boolean => index % 2 === half;
  const spread = (pattern: RegExp, count: number): Prompt[] => {
    const fits = (name: string, text: string): boolean =>
      pattern.test(text) && text.split(' ').length <= 9 && !/[[(<]/.test(text) && !name.includes('/');
    const names = [...texts].filter(([name, text]) => fits(name, text) && existsSync(path(name))).map(([name]) => name);
    const chosen = Array.from({ length: count }, (_, index) => names[Math.floor((index * names.length) / count)] ?? '');
    return chosen.filter(isOurs).map(prompt);
  };
  const numbers = Array.from({ length: COUNTS.number }, (_, index) => String(1234567 + index * 1098761)).filter(isOurs);
  const area = language === 'ru' ? '8916' : '415';
  return [
    ...spread(/^\p{Lu}\S* \S+ .*[^.][.?!]$/u, COUNTS.finished).map((each, index) =>
      makeCase('finished', [each], index),
    ),
    ...spread(/\.\.$/, COUNTS.sentence).map((each, index) => makeCase('sentence', [each, digits('25')], index)),
    ...numbers.map((number, index) =>
      makeCase('number', [area, number.slice(0, 3), number.slice(3)].map(digits), 2 * index),
    ),
  ];
}

/** One half is for tuning, and the other is only for the figures that are published. */
export const cases = (half: 'tuning' | 'held-out'): Case[] =>
  (['en', 'ru'] as const).flatMap((language) => casesIn(language, half === 'tuning' ? 0 : 1));
