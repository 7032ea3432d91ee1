import { Badge, Button, Group, Modal, PasswordInput, Radio, Stack, TextInput } from '@mantine/core';
import { IconPlus } from '@tabler/icons-react';
import { useState } from 'react';
import { api, path } from '../api/client';
import { refresh, useAction, useGet } from '../api/queries';
import { Rows } from '../desk/parts';
import { formatTime } from '../i18n';
import { type Session, useSession } from '../session/session';
import { t as sessionText } from '../session/strings';
import { ApiForm, type Values } from '../ui/ApiForm';
import { Loaded, Page } from '../ui/Page';
import { common } from '../ui/strings';
import { NewAccountFields, RowActions, TwoLines } from './parts';
import { roleHints, t } from './strings';

type User = Session['user'] & { created_at: string };

const usersPath = '/v1/admin/users';
const pathOf = (user: User) => path`/v1/admin/users/${user.id}`;

function UserForm({ user, onDone }: { user?: User; onDone: () => void }) {
  const isOwn = useSession().user.id === user?.id;
  /** Only what was changed is sent, so another owner's edit of the rest stands. */
  const edit = (known: User, values: Values) => {
    const changed = Object.entries({ name: '', ...values }).filter(
      ([key, value]) => known[key as keyof User] !== value,
    );
    return changed.length ? api.patch(pathOf(known), Object.fromEntries(changed)) : Promise.resolve();
  };
  return (
    <ApiForm
      action={user ? common.save : common.add}
      submit={(values) => (user ? edit(user, values) : api.post(usersPath, values))}
      wording={{ 409: user ? t.lastOwner : t.loginTaken }}
      onDone={onDone}
    >
      {(field) => (
        <>
          <TextInput label={t.personName} defaultValue={user?.name} data-autofocus {...field('name')} />
          {!user && <NewAccountFields login={field('login')} password={field('password')} />}
          {user && !isOwn && (
            <PasswordInput
              label={sessionText.newPassword}
              description={t.resetHint}
              autoComplete="new-password"
              minLength={10}
              {...field('password')}
            />
          )}
          <Radio.Group label={t.role} defaultValue={user?.role ?? 'operator'} {...field('role')}>
            <Stack gap="xs" mt={6}>
              {(['operator', 'editor', 'owner'] as const).map((role) => (
                <Radio key={role} value={role} label={sessionText[role]} description={roleHints[role]} />
              ))}
            </Stack>
          </Radio.Group>
        </>
      )}
    </ApiForm>
  );
}

export default function UsersPage() {
  const me = useSession().user;
  const [editing, setEditing] = useState<{ user?: User }>();
  const remove = useAction((user: User) => api.delete(pathOf(user)));
  const name = (user: User) => (
    <Group gap="xs">
      {user.name}
      {user.id === me.id && <Badge>{t.you}</Badge>}
    </Group>
  );
  const buttons = (user: User) => (
    <RowActions
      name={user.login}
      warning={t.removeUserText}
      onEdit={() => setEditing({ user })}
      onDelete={user.id === me.id ? undefined : () => remove.mutate(user)}
    />
  );
  const add = (
    <Button leftSection={<IconPlus size={16} />} onClick={() => setEditing({})}>
      {t.addUser}
    </Button>
  );
  return (
    <Page title={t.users} description={t.aboutUsers} actions={add}>
      <Loaded query={useGet<{ items: User[] }>(usersPath)}>
        {({ items }) => (
          <Rows
            empty={null}
            rows={items}
            keyOf={({ id }) => id}
            columns={[
              { title: t.user, cell: (user) => <TwoLines first={name(user)} second={user.login} /> },
              { title: t.role, cell: ({ role }) => <TwoLines first={sessionText[role]} second={roleHints[role]} /> },
              { title: t.added, cell: ({ created_at }) => formatTime(created_at) },
              { title: common.actions, cell: buttons, width: 110 },
            ]}
          />
        )}
      </Loaded>
      <Modal opened={!!editing} onClose={() => setEditing(undefined)} title={editing?.user?.login ?? t.addUser}>
        {editing && <UserForm user={editing.user} onDone={() => (setEditing(undefined), void refresh('/v1'))} />}
      </Modal>
    </Page>
  );
}
