// Tells an owner or an editor that guests are being refused.
import { Alert, Anchor } from '@mantine/core';
import { Link } from 'wouter';
import { formatTime } from '../i18n';
import { useCan } from '../session/session';
import { useGuestUsage } from './guestUsage';
import { t } from './strings';

export function GuestAlerts({ hasLink = false }: { hasLink?: boolean }) {
  const { data } = useGuestUsage(useCan()('editor'));
  if (!data) return null;
  const until = formatTime(data.resets_at);
  const refused = data.addresses.filter(({ reached }) => reached.length).map(({ address }) => address);
  const link = hasLink && (
    <Anchor component={Link} href="/settings" size="sm" underline="always">
      {t.seeLimits}
    </Anchor>
  );
  return (
    <>
      {data.disk !== 'ok' && <Alert color="red">{data.disk === 'full' ? t.diskFull : t.diskNearlyFull}</Alert>}
      {data.total.reached.length > 0 && (
        <Alert color="red">
          {t.allReached(until)} {link}
        </Alert>
      )}
      {refused.length > 0 && (
        <Alert color="yellow">
          {t.addressesReached(refused.join(', '), until)} {link}
        </Alert>
      )}
    </>
  );
}
