import { Badge, Group } from '@mantine/core';
import { phraseFor } from '../../i18n';
import { StatusBadge } from '../parts';
import { channels, formStatuses, operatorStatuses, statuses, submitStatuses, t } from './strings';
import type { Conversation } from './types';

/** What a guest has told the form, or else the end of the id, tells guests apart. */
export function whoOf({
  id,
  customer_id,
  phone_number,
  collectedFields,
  messenger,
  call_parameters,
}: Conversation): string {
  const told = (key: RegExp) =>
    Object.entries(collectedFields).find(([name, value]) => key.test(name) && typeof value === 'string')?.[1];
  const name =
    told(/^((full|first|customer|client|guest|contact)_?)?name$|^fio$/i) ?? (messenger && call_parameters.name);
  const contact = customer_id ?? phone_number ?? told(/phone/i) ?? told(/e_?mail/i);
  return [name, contact].filter(Boolean).join(' · ') || `${t.guest} ${id.slice(-4)}`;
}

export function MessengerBadge({ conversation: { messenger } }: { conversation: Conversation }) {
  return (
    messenger && (
      <Badge color="blue" flex="none">
        {phraseFor(channels, messenger.kind)}
      </Badge>
    )
  );
}

export function Standing({ conversation: { operator, status, test, overdue_since } }: { conversation: Conversation }) {
  return (
    <Group gap={4}>
      {operator ? (
        <StatusBadge value={operator} phrases={operatorStatuses} colors={{ requested: 'yellow', active: 'brand' }} />
      ) : (
        <StatusBadge value={status} phrases={statuses} colors={{ active: 'green' }} />
      )}
      {overdue_since && <Badge color="red">{t.overdue}</Badge>}
      {test && <Badge color="gray">{t.test}</Badge>}
    </Group>
  );
}

export function FormBadge({ status }: { status: string }) {
  const colors = { complete: 'green', partial: 'yellow' };
  return status !== 'none' && <StatusBadge value={status} phrases={formStatuses} colors={colors} />;
}

export function SubmitBadge({ status }: { status: string }) {
  const colors = { succeeded: 'green', unknown: 'yellow', failed: 'red' };
  return <StatusBadge value={status} phrases={submitStatuses} colors={colors} />;
}

export function Preview({ conversation }: { conversation: Conversation }) {
  return conversation.preview?.parts.map(({ text, match }, index) => (match ? <mark key={index}>{text}</mark> : text));
}
