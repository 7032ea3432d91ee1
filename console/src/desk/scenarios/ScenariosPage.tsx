import { Badge, Button, FileInput, Modal, TextInput } from '@mantine/core';
import { IconFolder, IconPlus, IconRoute } from '@tabler/icons-react';
import { useState } from 'react';
import { ApiError, path } from '../../api/client';
import { refresh, type Resource, useResources } from '../../api/queries';
import { monospace } from '../../editor/fields';
import { ResourceList } from '../../editor/ResourceList';
import { t as editorText } from '../../editor/strings';
import { navigate } from '../../shell/location';
import { ApiForm } from '../../ui/ApiForm';
import { Empty, Loaded, Page } from '../../ui/Page';
import { common } from '../../ui/strings';
import { desk } from '../strings';
import { exampleFiles, readFolder, sourcesUnder } from './firstFiles';
import { refusedImports, saveSources } from './sources';
import { t } from './strings';

const open = (name: string) => navigate(path`/scenarios/${name}`);

function NewScenario({ taken, onClose }: { taken: Resource<{ path: string }>[]; onClose: () => void }) {
  const [name, setName] = useState('');
  const [folder, setFolder] = useState<File[]>([]);
  async function submit() {
    const existing = taken.find((item) => item.name === name);
    const message = existing && !folder.length ? editorText.idTaken : !/^[\w-]+$/.test(name) && editorText.idHint;
    if (message) throw new ApiError(400, { code: 'invalid_request', message, pointer: '/name' });
    const brought = folder.length ? await readFolder(folder) : exampleFiles();
    const stored = await sourcesUnder(existing?.config.path ?? name);
    if (Object.keys(stored).length && !confirm(t.replaceFiles(name))) return;
    const names = Object.keys({ ...stored, ...brought });
    const texts = Object.fromEntries(names.map((file) => [file, brought[file]?.text ?? null]));
    try {
      await saveSources(
        name,
        Object.fromEntries(names.map((file) => [file, { text: texts[file] ?? null, digest: stored[file]?.digest }])),
      );
    } catch (error) {
      if (!(error instanceof ApiError) || !error.faults.some((fault) => 'file' in fault || 'line' in fault))
        throw error;
      refusedImports.set(name, { stored, texts });
    }
    await refresh();
    open(name);
  }
  return (
    <Modal opened title={t.newScenario} onClose={onClose}>
      <ApiForm action={common.create} submit={submit} onCancel={onClose}>
        {(field) => (
          <>
            <TextInput
              label={editorText.id}
              description={!field('name').error && editorText.idHint}
              data-autofocus
              styles={monospace}
              value={name}
              {...field('name')}
              onChange={({ target }) => setName(target.value.trim())}
            />
            <FileInput
              multiple
              label={t.folder}
              description={t.folderHint}
              placeholder={t.chooseFolder}
              leftSection={<IconFolder size={16} />}
              fileInputProps={{ webkitdirectory: '' } as object}
              valueComponent={() => `${folder[0]?.webkitRelativePath.split('/')[0]} · ${t.fileCount(folder.length)}`}
              value={folder}
              onChange={setFolder}
            />
          </>
        )}
      </ApiForm>
    </Modal>
  );
}

export default function ScenariosPage() {
  const scenarios = useResources<{ path: string; active?: boolean }>('scenarios');
  const files = useResources('files').data ?? [];
  const [isAdding, setAdding] = useState(false);
  return (
    <Page
      title={desk.scenarios}
      description={t.about}
      actions={
        <Button leftSection={<IconPlus size={16} />} onClick={() => setAdding(true)}>
          {t.newScenario}
        </Button>
      }
    >
      <Loaded query={scenarios}>
        {(items) => (
          <ResourceList
            items={items}
            onOpen={open}
            empty={<Empty icon={IconRoute} title={t.none} text={t.noneHint} />}
            columns={[
              {
                title: desk.files,
                cell: ({ config }) => files.filter(({ name }) => name.startsWith(`${config.path}/`)).length,
              },
              {
                title: desk.status,
                cell: ({ config }) =>
                  config.active === false ? <Badge color="gray">{t.off}</Badge> : <Badge color="green">{t.on}</Badge>,
              },
            ]}
          />
        )}
      </Loaded>
      {isAdding && <NewScenario taken={scenarios.data ?? []} onClose={() => setAdding(false)} />}
    </Page>
  );
}
