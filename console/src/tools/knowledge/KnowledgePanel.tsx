// The saved tool at work: its documents, a search box, and the questions that found nothing.
import { Anchor, Button, Group, Stack, Tabs, Text, TextInput } from '@mantine/core';
import { useState } from 'react';
import { Link } from 'wouter';
import { api, path } from '../../api/client';
import { useAction, useGet } from '../../api/queries';
import type { Outcome } from '../../editor/trial';
import type { Editor } from '../../editor/useEditor';
import { Failure, Loaded } from '../../ui/Page';
import type { Listing } from '../kinds';
import { Documents } from './Documents';
import { type Passage, Passages } from './Passages';
import { t } from './strings';

function Search({ tool }: { tool: string }) {
  const [query, setQuery] = useState('');
  const address = path`/v1/admin/tools/${tool}/test`;
  const search = useAction(async () => {
    const { functions } = await api.post<Listing>(address, {});
    const request = { function: functions[0]?.name, arguments: { query }, customer_id: 'test' };
    return api.post<Outcome & { result?: { passages: Passage[] } }>(address, request);
  }, address);
  const passages = search.data?.result?.passages;
  return (
    <Stack gap="sm">
      <Group gap="xs" align="flex-end">
        <TextInput
          flex="1 1 200px"
          label={t.question}
          value={query}
          onChange={({ target }) => setQuery(target.value)}
          onKeyDown={(event) => event.key === 'Enter' && (event.preventDefault(), search.mutate())}
        />
        <Button variant="default" loading={search.isPending} onClick={() => search.mutate()}>
          {t.find}
        </Button>
      </Group>
      <Failure error={search.data?.error} />
      {passages && (passages.length ? <Passages passages={passages} /> : <Text c="dimmed">{t.nothingFound}</Text>)}
    </Stack>
  );
}

function Unanswered({ tool }: { tool: string }) {
  const query = useGet<{ questions: { id: string; text: string; conversation_id: string }[] }>(
    path`/v1/admin/tools/${tool}/unanswered?limit=200`,
  );
  return (
    <Loaded query={query}>
      {({ questions }) => (
        <Stack gap="xs">
          <Text c="dimmed">{questions.length ? t.unansweredHint : t.noUnanswered}</Text>
          {questions.map(({ id, text, conversation_id }) => (
            <Anchor key={id} component={Link} href={path`/conversations/${conversation_id}`} className="plain-text">
              {text}
            </Anchor>
          ))}
        </Stack>
      )}
    </Loaded>
  );
}

const tabs = [
  ['documents', Documents],
  ['search', Search],
  ['unanswered', Unanswered],
] as const;

export function KnowledgePanel({ editor }: { editor: Editor }) {
  if (editor.isNew) return <Text c="dimmed">{t.saveFirst}</Text>;
  return (
    <Tabs defaultValue="documents" keepMounted={false}>
      <Tabs.List mb="sm">
        {tabs.map(([id]) => (
          <Tabs.Tab key={id} value={id}>
            {t[id]}
          </Tabs.Tab>
        ))}
      </Tabs.List>
      {tabs.map(([id, Panel]) => (
        <Tabs.Panel key={id} value={id}>
          <Panel tool={editor.name} />
        </Tabs.Panel>
      ))}
    </Tabs>
  );
}
