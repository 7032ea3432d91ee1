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
import { exampleFiles, readFolder } from './firstFiles';
import { saveSources } from './sources';
import { t } from './strings';

const open = (name: string) => navigate(path`/scenarios/${name}`);

function NewScenario({ taken, onClose }: { taken: Resource<unknown>[]; onClose: () => void }) {
  const [name, setName] = useState('');
  const [folder, setFolder] = useState<File[]>([]);
  async function submit() {
    const isTaken = taken.some((item) => item.name === name);
    const message = isTaken ? editorText.idTaken : !/^[\w-]+$/.test(name) && editorText.idHint;
    if (message) throw new ApiError(400, { code: 'invalid_request', message, pointer: '/name' });
    await saveSources(name, folder.length ? await readFolder(folder) : exampleFiles());
    open(name);
    await refresh();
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
