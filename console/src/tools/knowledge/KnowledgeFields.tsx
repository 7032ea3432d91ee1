import { Button, FileButton, Group, Progress } from '@mantine/core';
import { IconUpload } from '@tabler/icons-react';
import { useState } from 'react';
import { upload } from '../../api/client';
import { useAction, useResources } from '../../api/queries';
import { useField } from '../../editor/draft';
import { Columns, More, NumberField, ResourceField, TagsField, TextField } from '../../editor/fields';
import { type Editor, resourcePath } from '../../editor/useEditor';
import { KnowledgePanel } from './KnowledgePanel';
import { RulesFields } from '../rules/RulesFields';
import { t } from './strings';

const formats = '.pdf,.docx,.xlsx,.xls,.ods,.csv,.html,.htm,.md,.txt';

/** A new price list must replace the one in the tool's folder, or both would answer. */
function namesakeIn(sources: string[], stored: string[], name: string): string | undefined {
  const isRead = (path: string) =>
    sources.some((source) => (source.endsWith('/') ? path.startsWith(source) : path === source));
  const namesakes = stored.filter((path) => path.split('/').at(-1) === name && isRead(path));
  return namesakes.length === 1 ? namesakes[0] : undefined;
}

function FilesField() {
  const { value = [], set } = useField<string[]>('/files');
  const stored = useResources('files').data?.map(({ name }) => name) ?? [];
  const [share, setShare] = useState(0);
  const send = useAction(async (files: File[]) => {
    const names = new Set(value);
    for (const [place, file] of files.entries()) {
      const namesake = namesakeIn(value, stored, file.name);
      const name = namesake ?? file.name;
      const exists = stored.includes(name);
      if (exists && !confirm(t.replace(name))) continue;
      await upload(resourcePath('files', name), file, {
        headers: exists ? undefined : { 'If-None-Match': '*' },
        onProgress: (own) => setShare((place + own) / files.length),
      });
      if (!namesake) set([...names.add(file.name)]);
    }
  });
  return (
    <>
      <TagsField at="/files" label={t.files} description={t.filesHint} suggestions={stored} />
      <Group>
        <FileButton key={send.submittedAt} multiple accept={formats} onChange={send.mutate}>
          {(props) => (
            <Button {...props} variant="default" loading={send.isPending} leftSection={<IconUpload size={16} />}>
              {t.upload}
            </Button>
          )}
        </FileButton>
        {send.isPending && <Progress flex={1} value={share * 100} size="sm" aria-label={t.uploading} />}
      </Group>
    </>
  );
}

export function KnowledgeFields({ editor }: { editor: Editor }) {
  return (
    <>
      <FilesField />
      <TagsField at="/urls" label={t.urls} description={t.urlsHint} placeholder="https://shop.example/help/" />
      <TextField at="/about" label={t.about} rows={1} />
      <KnowledgePanel editor={editor} />
      <More label={t.reading} holds={['/embeddings', '/refresh', '/max_pages', '/encoding']}>
        <Columns>
          <ResourceField at="/embeddings" type="models" label={t.embeddings} placeholder={t.builtIn} isOptional />
          <TextField at="/encoding" label={t.encoding} placeholder="utf-8" suggestions={['windows-1251', 'utf-16']} />
          <TextField at="/refresh" label={t.refresh} placeholder="1d" />
          <NumberField at="/max_pages" label={t.maxPages} placeholder="1000" />
        </Columns>
      </More>
      <RulesFields />
    </>
  );
}
