import { Group, PasswordInput, Text, TextInput } from '@mantine/core';
import { IconPencil, IconTrash } from '@tabler/icons-react';
import type { ReactNode } from 'react';
import { t as sessionText } from '../session/strings';
import type { FieldProps } from '../ui/ApiForm';
import { confirmAction } from '../ui/feedback';
import { IconButton } from '../ui/IconButton';
import { common } from '../ui/strings';
import { t } from './strings';

export function TwoLines({ first, second }: { first: ReactNode; second?: string }) {
  return (
    <>
      <Text component="div">{first}</Text>
      {second && second !== first && (
        <Text size="xs" c="dimmed">
          {second}
        </Text>
      )}
    </>
  );
}

export function RowActions(props: { name: string; warning: string; onEdit: () => void; onDelete?: () => void }) {
  const { name, warning, onDelete } = props;
  return (
    <Group gap={4} wrap="nowrap">
      <IconButton label={t.editNamed(name)} icon={IconPencil} onClick={props.onEdit} />
      {onDelete && (
        <IconButton
          label={t.deleteNamed(name)}
          icon={IconTrash}
          onClick={() => confirmAction({ title: common.deleteNamed(name), text: warning, onConfirm: onDelete })}
        />
      )}
    </Group>
  );
}

export function NewAccountFields({ login, password }: Record<'login' | 'password', ReturnType<FieldProps>>) {
  return (
    <>
      <TextInput label={sessionText.login} autoComplete="off" required withAsterisk={false} {...login} />
      <PasswordInput
        label={sessionText.password}
        description={sessionText.passwordHint}
        autoComplete="new-password"
        minLength={10}
        required
        withAsterisk={false}
        {...password}
      />
    </>
  );
}
