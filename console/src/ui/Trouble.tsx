import { Badge, Text } from '@mantine/core';
import { common } from './strings';

/** Marks what does not work, and says why. */
export function Trouble({ reason }: { reason: string | undefined }) {
  if (!reason) return null;
  return (
    <div>
      <Badge color="red" miw="max-content">
        {common.failing}
      </Badge>
      <Text size="xs" c="dimmed" className="plain-text">
        {reason}
      </Text>
    </div>
  );
}
