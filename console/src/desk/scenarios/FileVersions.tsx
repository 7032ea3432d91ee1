import { Button, Modal, Select, Stack } from '@mantine/core';
import { useState } from 'react';
import { useGet } from '../../api/queries';
import { Diff } from '../../editor/Diff';
import { t as editorText } from '../../editor/strings';
import { resourcePath } from '../../editor/useEditor';
import type { Version } from '../../editor/Versions';
import { formatTime } from '../../i18n';
import { Loaded } from '../../ui/Page';
import { t } from './strings';

interface Props {
  /** As it is stored, with the scenario's folder. */
  file: string;
  text: string;
  onRestore: (text: string) => void;
  onClose: () => void;
}

function Earlier({ file, text, version, onRestore, onClose }: Props & { version: string }) {
  return (
    <Loaded query={useGet<{ text: string }>(`${resourcePath('files', file)}/versions/${version}/text`)}>
      {(earlier) => (
        <>
          <Diff before={text} after={earlier.text} />
          <Button ml="auto" onClick={() => (onRestore(earlier.text), onClose())}>
            {t.putInEditor}
          </Button>
        </>
      )}
    </Loaded>
  );
}

export function FileVersions(props: Props) {
  const query = useGet<{ versions: Version[] }>(`${resourcePath('files', props.file)}/versions?limit=100`);
  const [chosen, choose] = useState<string | null>(null);
  const toOption = ({ version, created_at, author }: Version) => ({
    value: String(version),
    label: `${editorText.version(version)} · ${formatTime(created_at)} · ${author}`,
  });
  return (
    <Modal opened size="xl" title={props.file} onClose={props.onClose}>
      <Loaded query={query}>
        {({ versions }) => (
          <Stack>
            <Select
              label={editorText.versions}
              data={versions.filter(({ config }) => config).map(toOption)}
              value={chosen}
              onChange={choose}
            />
            {chosen && <Earlier {...props} version={chosen} />}
          </Stack>
        )}
      </Loaded>
    </Modal>
  );
}
