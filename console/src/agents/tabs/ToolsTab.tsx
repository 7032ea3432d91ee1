import { Badge, Input, Select, Text } from '@mantine/core';
import { IconX } from '@tabler/icons-react';
import { useState } from 'react';
import { type Resource, titleOf, useResources } from '../../api/queries';
import { useField } from '../../editor/draft';
import { setAt, unlessEmpty } from '../../editor/json';
import type { Opened } from '../../editor/ResourceDrawer';
import { NewButton } from '../../editor/ResourcePage';
import type { Editor } from '../../editor/useEditor';
import { FunctionsField, useFunctions } from '../../tools/FunctionChoice';
import { ToolTrouble } from '../../tools/health';
import { kindOf, kinds, type Tool } from '../../tools/kinds';
import { t as toolText } from '../../tools/strings';
import { ToolDrawer } from '../../tools/ToolDrawer';
import { AddMenu, Item, SmallButton } from '../../ui/Choices';
import { IconButton } from '../../ui/IconButton';
import { Section } from '../../ui/Page';
import { common } from '../../ui/strings';
import { t } from '../strings';
import { Builtins } from './Builtins';

export function OpenButtons({ name, onOpen }: { name: string; onOpen: (opened: Opened) => void }) {
  return (
    <>
      <SmallButton onClick={() => onOpen({ name, startsAtTest: true })}>{common.test}</SmallButton>
      <SmallButton onClick={() => onOpen({ name })}>{common.edit}</SmallButton>
    </>
  );
}

function ToolItem(props: { tool: Resource<Tool>; onOpen: (opened: Opened) => void; onDetach: () => void }) {
  const { name, config } = props.tool;
  const functions = useFunctions().filter(({ tool }) => tool === name);
  return (
    <Item
      title={titleOf(props.tool)}
      icon={kindOf(config)?.icon}
      text={
        config.url ??
        functions
          .slice(0, 30)
          .map((each) => each.name)
          .join(', ')
      }
      badges={
        <>
          {config.access === 'personal' && <Badge>{toolText.personal}</Badge>}
          <ToolTrouble tool={props.tool} />
        </>
      }
      actions={
        <>
          <OpenButtons name={name} onOpen={props.onOpen} />
          <IconButton label={t.detach(titleOf(props.tool))} icon={IconX} onClick={props.onDetach} />
        </>
      }
    />
  );
}

function Attached({ editor, isMcp }: { editor: Editor; isMcp: boolean }) {
  const { value: names = [], set, error } = useField<string[]>('/tools');
  const [opened, open] = useState<Opened>();
  const tools = useResources<Tool>('tools').data?.filter(({ config }) => (config.kind === 'mcp') === isMcp) ?? [];
  const attached = tools.filter(({ name }) => names.includes(name));
  const others = tools.filter(({ name }) => !names.includes(name));
  /** A tool that was just made is in the draft at once, unless that would also save other changes. */
  function adoptNew({ name }: Editor) {
    if (opened?.name) return;
    set([...names, name]);
    if (!editor.isDirty) return editor.save(setAt(editor.value, '/tools', [...names, name]));
  }
  const adder = isMcp ? (
    <NewButton onClick={() => open({ blank: { kind: 'mcp' } })}>{t.addMcp}</NewButton>
  ) : (
    <AddMenu
      label={toolText.add}
      offers={kinds().filter(({ id }) => id !== 'mcp')}
      onChoose={({ blank }) => open({ blank })}
    />
  );
  return (
    <Section title={isMcp ? t.mcp : t.ownTools} description={isMcp ? t.mcpText : t.ownToolsText} actions={adder}>
      {attached.map((tool) => (
        <ToolItem
          key={tool.name}
          tool={tool}
          onOpen={open}
          onDetach={() => set(unlessEmpty(names.filter((name) => name !== tool.name)))}
        />
      ))}
      {!attached.length && <Text c="dimmed">{isMcp ? t.noMcp : t.noTools}</Text>}
      {error && <Input.Error>{error}</Input.Error>}
      {others.length > 0 && (
        <Select
          aria-label={t.attach}
          placeholder={t.attach}
          maw={320}
          data={others.map((tool) => ({ value: tool.name, label: titleOf(tool) }))}
          value={null}
          onChange={(name) => name && set([...names, name])}
        />
      )}
      {opened && <ToolDrawer {...opened} onSaved={adoptNew} onClose={() => open(undefined)} />}
    </Section>
  );
}

export function ToolsTab({ editor }: { editor: Editor }) {
  return (
    <>
      <Attached editor={editor} isMcp={false} />
      <Builtins />
      <Section title={t.beforeStart} description={t.beforeStartText}>
        <FunctionsField at="/before_start" label={t.lookUp} />
      </Section>
    </>
  );
}

export function McpTab({ editor }: { editor: Editor }) {
  return <Attached editor={editor} isMcp />;
}
