import { IconTool } from '@tabler/icons-react';
import { desk } from '../desk/strings';
import type { Opened } from '../editor/ResourceDrawer';
import { ResourcePage } from '../editor/ResourcePage';
import { AddMenu } from '../ui/Choices';
import { ToolTrouble } from './health';
import { kindOf, kinds, type Tool } from './kinds';
import { t } from './strings';
import { ToolDrawer, useUsers } from './ToolDrawer';

function AddTool({ onOpen }: { onOpen: (opened: Opened) => void }) {
  return <AddMenu label={t.add} offers={kinds()} onChoose={({ blank }) => onOpen({ blank })} />;
}

export default function ToolsPage() {
  const usersOf = useUsers();
  return (
    <ResourcePage<Tool>
      type="tools"
      title={t.tools}
      description={t.about}
      icon={IconTool}
      emptyTitle={t.none}
      adder={AddTool}
      drawer={ToolDrawer}
      columns={[
        { title: t.kind, cell: ({ config }) => kindOf(config)?.title },
        { title: desk.status, cell: (tool) => <ToolTrouble tool={tool} /> },
        { title: t.access, cell: ({ config }) => (config.access === 'personal' ? t.personal : t.public) },
        { title: t.usedBy, cell: ({ name }) => usersOf(name).join(', ') || '—' },
      ]}
    />
  );
}
