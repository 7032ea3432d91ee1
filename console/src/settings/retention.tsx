// Retention erases for good, and "3m" is minutes, so it is read back in words and asked about.
import { api, withQuery } from '../api/client';
import { useField } from '../editor/draft';
import { type FieldProps, TextField } from '../editor/fields';
import type { Editor } from '../editor/useEditor';
import { formatNumber } from '../i18n';
import { t } from './strings';

const units: Record<string, [name: string, milliseconds: number]> = {
  ms: ['millisecond', 1],
  s: ['second', 1000],
  m: ['minute', 60_000],
  h: ['hour', 3_600_000],
  d: ['day', 86_400_000],
};

function readSpan(text: unknown) {
  const parts = [...String(text).matchAll(/(\d+(?:\.\d+)?) ?(ms|[smhd])/g)].map(([, count, unit = '']) => {
    const [name, size = 0] = units[unit] ?? [];
    const words = formatNumber(Number(count), { style: 'unit', unit: name, unitDisplay: 'long' });
    return { words, milliseconds: Number(count) * size };
  });
  return {
    words: parts.map(({ words }) => words).join(' '),
    milliseconds: parts.length ? parts.reduce((sum, part) => sum + part.milliseconds, 0) : Infinity,
  };
}

export function SpanField(props: FieldProps) {
  const { words } = readSpan(useField(props.at).value);
  return <TextField {...props} description={words && t.thatIs(words)} />;
}

/** What saving would begin to erase; empty where nothing is kept for less long than before. */
export async function describeLosses({ value, base }: Editor): Promise<string> {
  const shortened = (key: string) =>
    readSpan(value[key]).milliseconds < readSpan(base.config[key]).milliseconds && readSpan(value[key]).words;
  const [conversations, versions] = [shortened('retention'), shortened('version_retention')];
  const lines = versions ? [t.versionsGo(versions)] : [];
  if (conversations) {
    const to = withQuery('/v1/admin/retention-preview', { retention: String(value.retention) });
    const due = await api.get<{ conversations: number; has_more: boolean }>(to);
    lines.unshift(t.conversationsGo(conversations, formatNumber(due.conversations) + (due.has_more ? '+' : '')));
  }
  return lines.join(' ');
}
