// Recorded people and noises from Debian's packages, and their mixing into a telephone line's audio.
import { execFileSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { root } from '../measure.ts';

export const RATE = 8000;
export const SPEECH_DBFS = -26;
const options = { maxBuffer: 1 << 28 };
export const shared = (name: string, path: string): string => join(root, 'build/deps', name, 'usr/share', path);

function decode(source: string[], effects: string[], input?: Buffer): Float32Array {
  const format = ['-t', 'f32', '-r', String(RATE), '-c', '1', '-'];
  const bytes = execFileSync('sox', ['-V1', '-R', ...source, ...format, ...effects], { ...options, input });
  return new Float32Array(Uint8Array.from(bytes).buffer);
}

function atLevel(samples: Float32Array, dbfs: number): Float32Array {
  const gain = 10 ** (dbfs / 20) / Math.sqrt(samples.reduce((sum, value) => sum + value ** 2, 0) / samples.length);
  return samples.map((value) => value * gain);
}

const SPEAKERS = { en: 'en_US_f_Allison', ru: 'ru_RU_f_IvrvoiceRU' };
export type Language = keyof typeof SPEAKERS;

export const promptsFolder = (language: Language): string =>
  shared(`asterisk-core-sounds-${language}-wav`, `asterisk/sounds/${SPEAKERS[language]}`);

/** Cut to its first and last sound. */
export function recording(path: string): Float32Array {
  const trim = ['silence', '1', '0.005', '1%', 'reverse'];
  return atLevel(decode([path], [...trim, ...trim]), SPEECH_DBFS);
}

/** Asterisk's prompts of 0.3 to 3 s, English and Russian in turn. */
export function phrases(count: number, offset: number): Float32Array[] {
  const languages = (['en', 'ru'] as const).map((language) => {
    const folder = promptsFolder(language);
    const names = readdirSync(folder).filter(
      (name) => name.endsWith('.wav') && !/beep|tone|monkeys|join|leave/.test(name),
    );
    return names.sort().map((name) => join(folder, name));
  });
  const found: Float32Array[] = [];
  for (let i = offset; found.length < count; i += 2) {
    const files = languages[found.length % 2] ?? [];
    const samples = recording(files[(i * 7) % (files.length & ~1)] ?? '');
    if (samples.length >= 0.3 * RATE && samples.length <= 3 * RATE) found.push(samples);
  }
  return found;
}

const band = ['sinc', '300-3400'];

function surroundings(name: string): Float32Array {
  const path = `/com/rafaelmardojai/Blanket/sounds/${name}.ogg`;
  const file = execFileSync('gresource', ['extract', shared('blanket', 'blanket/blanket.gresource'), path], options);
  return decode(['-t', 'ogg', '-'], ['remix', '1', 'rate', String(RATE), ...band], file);
}

/** In the telephone's band. "music" is Asterisk's music on hold; the rest are the recordings of the program Blanket. */
export function noise(name: string): Float32Array {
  const music = shared('asterisk-moh-opsound-wav', 'asterisk/moh/manolo_camp-morning_coffee.wav');
  return name === 'music' ? decode([music], band) : surroundings(name);
}

export interface Span {
  startMs: number;
  endMs: number;
}

/** The phrases, each after a pause, over the noise, through G.711. Gives 16-bit samples, and where each phrase is. */
export function mix(
  spoken: Float32Array[],
  background: Float32Array,
  { snr, pauseMs, tailMs = pauseMs }: { snr: number; pauseMs: number; tailMs?: number },
): { audio: Buffer; spans: Span[] } {
  const [pause, tail] = [(pauseMs * RATE) / 1000, (tailMs * RATE) / 1000];
  const floor = atLevel(background, SPEECH_DBFS - snr);
  const line = new Float32Array(spoken.reduce((sum, phrase) => sum + pause + phrase.length, tail));
  for (let i = 0; i < line.length; i++) line[i] = floor[i % floor.length] ?? 0;
  let at = 0;
  const spans = spoken.map((phrase) => {
    const start = at + pause;
    phrase.forEach((value, i) => (line[start + i] = value + (line[start + i] ?? 0)));
    at = start + phrase.length;
    return { startMs: (start * 1000) / RATE, endMs: (at * 1000) / RATE };
  });
  const convert = (from: string, to: string, input: Buffer): Buffer =>
    execFileSync('sox', ['-V1', '-D', '-t', from, '-r', String(RATE), '-c', '1', '-', '-t', to, '-'], {
      ...options,
      input,
    });
  return { audio: convert('al', 's16', convert('f32', 'al', Buffer.from(line.buffer))), spans };
}
