// The files that an operator is about to send.
import { FileButton, Pill } from '@mantine/core';
import { IconPaperclip } from '@tabler/icons-react';
import { useRef } from 'react';
import { api, path, withQuery } from '../../api/client';
import { IconButton } from '../../ui/IconButton';
import { t } from './strings';

/** Returns the ids for the message. */
export async function uploadFiles(conversation: string, files: File[]): Promise<string[]> {
  const ids = [];
  for (const file of files) {
    const to = withQuery(path`/v1/conversations/${conversation}/uploads`, { name: file.name });
    ids.push((await api.post<{ id: string }>(to, file, { headers: { 'Content-Type': file.type } })).id);
  }
  return ids;
}

export function AttachButton({ onFiles }: { onFiles: (files: File[]) => void }) {
  const reset = useRef<() => void>(null);
  return (
    <FileButton multiple resetRef={reset} onChange={(files) => (onFiles(files), reset.current?.())}>
      {({ onClick }) => <IconButton ml="auto" size="lg" label={t.attach} icon={IconPaperclip} onClick={onClick} />}
    </FileButton>
  );
}

export function ChosenFiles({ files, onRemove }: { files: File[]; onRemove: (file: File) => void }) {
  if (!files.length) return null;
  return (
    <Pill.Group mt="xs">
      {files.map((file, index) => (
        <Pill
          key={index}
          withRemoveButton
          removeButtonProps={{ 'aria-label': t.detach(file.name), 'aria-hidden': false, tabIndex: 0 }}
          onRemove={() => onRemove(file)}
        >
          {file.name}
        </Pill>
      ))}
    </Pill.Group>
  );
}
