import { Avatar, Box, Group, Menu, Modal, Text, UnstyledButton } from '@mantine/core';
import { useDisclosure } from '@mantine/hooks';
import { IconKey, IconLogout, IconSelector } from '@tabler/icons-react';
import { api } from '../api/client';
import { notify, notifyFailure } from '../ui/feedback';
import { common } from '../ui/strings';
import { PasswordForm } from './forms';
import { sessionPath, useSession } from './session';
import { t } from './strings';

/** Reloading leaves nothing of this user in memory. */
const signOut = () => api.delete(sessionPath).then(() => location.reload(), notifyFailure);

export function AccountMenu() {
  const { user, workspace } = useSession();
  const [isChanging, change] = useDisclosure();
  const name = user.name || user.login;
  return (
    <>
      <Menu position="top-start" width="target">
        <Menu.Target>
          <UnstyledButton px={6} py={2}>
            <Group gap="xs" wrap="nowrap">
              <Avatar name={name} color="brand" size={32} aria-hidden />
              <Box flex={1} miw={0}>
                <Text fw={500} truncate>
                  {name}
                </Text>
                <Text size="xs" c="dimmed" truncate>
                  {t[user.role]} · {workspace.id === 'default' ? t.mainWorkspace : workspace.name}
                </Text>
              </Box>
              <IconSelector size={16} />
            </Group>
          </UnstyledButton>
        </Menu.Target>
        <Menu.Dropdown>
          <Menu.Item leftSection={<IconKey size={16} />} onClick={change.open}>
            {t.changePassword}
          </Menu.Item>
          <Menu.Item leftSection={<IconLogout size={16} />} onClick={() => void signOut()}>
            {t.signOut}
          </Menu.Item>
        </Menu.Dropdown>
      </Menu>
      <Modal opened={isChanging} onClose={change.close} title={t.changePassword}>
        <PasswordForm
          onDone={() => {
            change.close();
            notify(common.saved);
          }}
        />
      </Modal>
    </>
  );
}
