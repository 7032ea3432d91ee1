import { Card, Center, Modal, Stack, Text, Title } from '@mantine/core';
import { type ReactNode, useEffect, useState } from 'react';
import { credentials } from '../api/client';
import { refresh, useGet } from '../api/queries';
import { Brand, Preferences } from '../shell/Brand';
import { Loaded } from '../ui/Page';
import { SetupForm, SignInForm } from './forms';
import { linkedWorkspace, type Session, SessionContext, sessionPath, type SessionState } from './session';
import { t } from './strings';

credentials.onExpired = () => void refresh(sessionPath);

function Entrance({ needsSetup }: { needsSetup: boolean }) {
  return (
    <Center component="main" mih="100dvh" p="md">
      <Stack w={400} maw="100%">
        <Center>
          <Brand />
        </Center>
        <Card padding="xl" shadow="xs">
          <Stack gap={4} mb="lg">
            <Title order={1}>{needsSetup ? t.setupTitle : t.signInTitle}</Title>
            {needsSetup && <Text c="dimmed">{t.setupText}</Text>}
          </Stack>
          {needsSetup ? <SetupForm /> : <SignInForm />}
        </Card>
        <Preferences />
      </Stack>
    </Center>
  );
}

/** When a session ends, the page stays behind the sign-in form, so that unsaved work outlives it. */
function Gate({ state, children }: { state: SessionState; children: ReactNode }) {
  const [last, setLast] = useState<Session>();
  // A link to another workspace asks for that one's login, whoever is signed in.
  const linked = linkedWorkspace();
  const session = linked && state.session?.workspace.id !== linked.toLowerCase() ? undefined : state.session;
  const isAnotherUser = Boolean(session && last && session.user.id !== last.user.id);
  if (session && session !== last && !isAnotherUser) setLast(session);
  useEffect(() => {
    credentials.csrfToken = session?.csrf_token ?? '';
    if (isAnotherUser) location.reload();
  }, [session, isAnotherUser]);
  if (!last) return <Entrance needsSetup={state.needs_setup && !linkedWorkspace()} />;
  return (
    <SessionContext value={last}>
      {children}
      <Modal
        opened={!session}
        onClose={() => {}}
        withCloseButton={false}
        title={t.signInTitle}
        zIndex={350}
        overlayProps={{ blur: 8 }}
      >
        <Text mb="md">{t.expired}</Text>
        <SignInForm previous={last} />
      </Modal>
    </SessionContext>
  );
}

export function SessionGate({ children }: { children: ReactNode }) {
  return <Loaded query={useGet<SessionState>(sessionPath)}>{(state) => <Gate state={state}>{children}</Gate>}</Loaded>;
}
