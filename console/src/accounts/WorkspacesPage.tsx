import { Button, Divider, Modal, TextInput } from '@mantine/core';
import { IconBuildingCommunity, IconPlus } from '@tabler/icons-react';
import { useState } from 'react';
import { api, path, urlOf, withQuery } from '../api/client';
import { refresh, useAction, useGet } from '../api/queries';
import { Rows } from '../desk/parts';
import { ApiForm, type Values, wordsOf } from '../ui/ApiForm';
import { Empty, Loaded, Page } from '../ui/Page';
import { common } from '../ui/strings';
import { Copyable } from '../ui/Text';
import { NewAccountFields, RowActions, TwoLines } from './parts';
import { t } from './strings';

interface Workspace {
  id: string;
  name: string;
  networks: string[];
}

const workspacesPath = '/v1/admin/workspaces';
const pathOf = ({ id }: Workspace) => path`/v1/admin/workspaces/${id}`;

function WorkspaceForm({ workspace, onDone }: { workspace?: Workspace; onDone: () => void }) {
  function submit({ id, name, 'owner/login': login, 'owner/password': password, ...values }: Values) {
    const networks = wordsOf(values.networks);
    return workspace
      ? api.patch(pathOf(workspace), { name, networks })
      : api.post(workspacesPath, { id, name, networks, owner: { login, password } });
  }
  return (
    <ApiForm action={workspace ? common.save : common.add} submit={submit} onDone={onDone}>
      {(field) => (
        <>
          <TextInput label={common.name} defaultValue={workspace?.name} data-autofocus {...field('name')} />
          {!workspace && (
            <TextInput
              label={t.workspaceId}
              description={t.workspaceIdHint}
              pattern="[a-z0-9][a-z0-9_\-]*"
              maxLength={40}
              required
              withAsterisk={false}
              {...field('id')}
            />
          )}
          <TextInput
            label={t.networks}
            description={t.networksHint}
            placeholder="10.1.0.0/16, 192.168.0.7"
            defaultValue={workspace?.networks.join(', ')}
            {...field('networks')}
          />
          {!workspace && <Divider label={t.firstOwner} labelPosition="left" />}
          {!workspace && <NewAccountFields login={field('owner/login')} password={field('owner/password')} />}
        </>
      )}
    </ApiForm>
  );
}

export default function WorkspacesPage() {
  const [editing, setEditing] = useState<{ workspace?: Workspace }>();
  const remove = useAction((workspace: Workspace) => api.delete(pathOf(workspace)));
  const link = ({ id }: Workspace) => <Copyable text={urlOf(withQuery('/', { workspace: id }))} />;
  const buttons = (workspace: Workspace) => (
    <RowActions
      name={workspace.name}
      warning={t.eraseText}
      onEdit={() => setEditing({ workspace })}
      onDelete={() => remove.mutate(workspace)}
    />
  );
  const add = (
    <Button leftSection={<IconPlus size={16} />} onClick={() => setEditing({})}>
      {t.addWorkspace}
    </Button>
  );
  return (
    <Page title={t.workspaces} description={t.aboutWorkspaces} actions={add}>
      <Loaded query={useGet<{ items: Workspace[] }>(workspacesPath)}>
        {({ items }) => (
          <Rows
            rows={items}
            keyOf={({ id }) => id}
            columns={[
              { title: common.name, cell: ({ id, name }) => <TwoLines first={name} second={id} /> },
              { title: t.networks, cell: ({ networks }) => networks.join(', ') || t.noNetworks },
              { title: t.signInLink, cell: link },
              { title: common.actions, cell: buttons, width: 110 },
            ]}
            empty={<Empty icon={IconBuildingCommunity} title={t.noWorkspaces} text={t.noWorkspacesHint} />}
          />
        )}
      </Loaded>
      <Modal
        opened={!!editing}
        onClose={() => setEditing(undefined)}
        title={editing?.workspace?.name ?? t.addWorkspace}
      >
        {editing && <WorkspaceForm {...editing} onDone={() => (setEditing(undefined), void refresh())} />}
      </Modal>
    </Page>
  );
}
