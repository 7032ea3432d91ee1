import { Paper, Stack, Text } from '@mantine/core';
import { sourceName } from '../../../widget/source_name.ts';
import { t } from './strings';

export interface Source {
  source?: string;
  page?: number;
}

export interface Passage extends Source {
  text: string;
}

const nameOf = ({ source, page }: Source): string =>
  [source && sourceName(source), page && t.page(page)].filter(Boolean).join(', ');

/** Under a reply. */
export function Sources({ sources }: { sources: Source[] | undefined }) {
  if (!sources) return null;
  return (
    <Text size="xs" c="dimmed" className="plain-text">
      {t.sources}: {sources.map(nameOf).join('; ')}
    </Text>
  );
}

export function Passages({ passages }: { passages: Passage[] }) {
  return (
    <Stack gap="xs">
      {passages.map((passage, place) => (
        <Paper key={place} withBorder p="xs">
          <Text size="sm" className="plain-text">
            {passage.text}
          </Text>
          <Text size="xs" c="dimmed" className="plain-text">
            {nameOf(passage)}
          </Text>
        </Paper>
      ))}
    </Stack>
  );
}
