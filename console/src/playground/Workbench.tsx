import { Button } from '@mantine/core';
import { useMediaQuery } from '@mantine/hooks';
import { IconArrowLeft, IconMessageCircle } from '@tabler/icons-react';
import { type ReactNode, useState } from 'react';
import { useSearchParams } from 'wouter';
import { Playground, type PlaygroundProps } from './Playground';
import { t } from './strings';

/**
 * An editor with the playground beside it. A narrow screen shows one of the two, and the editor places the button that
 * leads to the other. "?talk" in the address starts a chat. `isWide` is for an editor that needs more room, as code does.
 */
export function Workbench({
  children,
  isWide,
  ...playground
}: PlaygroundProps & { isWide?: boolean; children: (tryButton: ReactNode) => ReactNode }) {
  const startsAtOnce = useSearchParams()[0].has('talk');
  const [isTrying, setTrying] = useState(startsAtOnce);
  const hasRoom = useMediaQuery(`(min-width: ${isWide ? 90 : 75}em)`, true, { getInitialValueInEffect: false });
  const switcher = { className: 'workbench-switch', variant: 'default', onClick: () => setTrying(!isTrying) };
  return (
    <div className="workbench" data-trying={isTrying || undefined} data-single={!hasRoom || undefined}>
      <div className="workbench-editor">
        {children(
          <Button {...switcher} leftSection={<IconMessageCircle size={16} />}>
            {t.tryIt}
          </Button>,
        )}
      </div>
      <div className="workbench-side">
        <Button {...switcher} m="xs" mb={0} w="fit-content" leftSection={<IconArrowLeft size={16} />}>
          {t.toEditor}
        </Button>
        <Playground {...playground} startsAtOnce={startsAtOnce} />
      </div>
    </div>
  );
}
