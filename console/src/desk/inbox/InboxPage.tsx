import { Badge, Box, Card, Center, Flex, Group, Switch, Text } from '@mantine/core';
import { IconInbox } from '@tabler/icons-react';
import { Link, useParams } from 'wouter';
import { ApiError, path } from '../../api/client';
import { useGet } from '../../api/queries';
import { language } from '../../i18n';
import { Empty, Loaded, Page } from '../../ui/Page';
import { Facts } from '../conversations/Facts';
import { MessengerBadge, Preview, whoOf } from '../conversations/labels';
import { t as words } from '../conversations/strings';
import type { Conversation } from '../conversations/types';
import { desk } from '../strings';
import { askToNotify, setAlerts, useAlerts } from './notice';
import { isUnread, useQueue, waitingSince } from './queue';
import { t } from './strings';
import { Thread } from './Thread';

function Queue({ status, chosen }: { status: 'requested' | 'active'; chosen?: string }) {
  return (
    <Loaded query={useQueue(status)}>
      {({ conversations }) => (
        <section aria-label={t[status]}>
          <Text size="xs" fw={600} c="dimmed" px="md" pt="md" pb={6}>
            {t[status]} · {conversations.length}
          </Text>
          {conversations.map((row) => (
            <Link
              key={row.id}
              href={path`/inbox/${row.id}`}
              className="queue-item"
              aria-current={row.id === chosen || undefined}
            >
              <Group justify="space-between" wrap="nowrap" gap="xs">
                <Text fw={500} truncate>
                  {whoOf(row)}
                </Text>
                <Text size="xs" c="dimmed" flex="none">
                  {new Date(waitingSince(row)).toLocaleTimeString(language(), { timeStyle: 'short' })}
                </Text>
              </Group>
              <MessengerBadge conversation={row} />
              {isUnread(row) && row.id !== chosen && <Badge>{t.unread}</Badge>}
              {row.overdue_since && <Badge color="red">{words.overdue}</Badge>}
              <Text c="dimmed" truncate>
                <Preview conversation={row} />
              </Text>
            </Link>
          ))}
        </section>
      )}
    </Loaded>
  );
}

function Chosen({ id }: { id: string }) {
  const query = useGet<Conversation>(path`/v1/conversations/${id}`, { gcTime: 0 });
  const isErased = query.error instanceof ApiError && query.error.status === 404;
  if (isErased)
    return (
      <Card flex={1}>
        <Empty icon={IconInbox} title={t.erased} />
      </Card>
    );
  return (
    <>
      <Card padding={0} flex={1} miw={0}>
        <Loaded query={query}>{(conversation) => <Thread conversation={conversation} />}</Loaded>
      </Card>
      <Box
        className="inbox-facts"
        w={{ base: 230, xl: 300 }}
        visibleFrom="lg"
        style={{ overflowY: 'auto' }}
        tabIndex={0}
      >
        {query.data && <Facts conversation={query.data} />}
      </Box>
    </>
  );
}

function AlertSwitch() {
  return (
    <Switch
      label={t.alerts}
      checked={useAlerts()}
      onChange={({ target }) => (setAlerts(target.checked), askToNotify())}
    />
  );
}

export default function InboxPage() {
  const { id } = useParams();
  const isAnyWaiting = Boolean(useQueue('requested').data?.conversations.length);
  return (
    <Page title={desk.inbox} description={t.about} width={1500} actions={<AlertSwitch />}>
      <Flex gap="md" h={{ base: 'calc(100dvh - 220px)', md: 'calc(100dvh - 140px)' }} mih={380}>
        <Card
          component="nav"
          aria-label={t.queue}
          padding={0}
          w={{ base: '100%', sm: 230, xl: 270 }}
          visibleFrom={id ? 'sm' : undefined}
          style={{ overflowY: 'auto' }}
        >
          <Queue status="requested" chosen={id} />
          <Queue status="active" chosen={id} />
        </Card>
        {id ? (
          <Chosen key={id} id={id} />
        ) : (
          <Card flex={1} visibleFrom="sm">
            <Center h="100%">
              <Empty icon={IconInbox} title={isAnyWaiting ? t.choose : t.quiet} text={t.quietHint} />
            </Center>
          </Card>
        )}
      </Flex>
    </Page>
  );
}
