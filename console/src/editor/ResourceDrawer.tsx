import { Button, Drawer, Group, Tabs } from '@mantine/core';
import { type ReactNode, useEffect, useRef, useState } from 'react';
import { api } from '../api/client';
import { type Config, useAction } from '../api/queries';
import { useBackCloses, useSaveKey } from '../shell/front';
import { confirmAction, notify } from '../ui/feedback';
import { Loaded } from '../ui/Page';
import { common } from '../ui/strings';
import { EditorFrame, SaveButtons } from './EditorFrame';
import { t } from './strings';
import { type Editor, resourcePath, type Stored, useEditor, useStored } from './useEditor';
import { Versions } from './Versions';

/** An existing resource by its name, or a new one that starts from `blank`. */
export interface Opened {
  name?: string;
  blank?: Config;
  suggestedName?: string;
  startsAtTest?: boolean;
}

export interface DrawerProps extends Opened {
  type: string;
  title: string;
  onClose: () => void;
  /** Runs before it closes. */
  onSaved?: (editor: Editor) => unknown;
  /** The content of a Test tab. */
  test?: (editor: Editor) => ReactNode;
  children: (editor: Editor) => ReactNode;
}

export function DeleteButton({
  editor,
  etag = editor.base.etag,
  onDeleted,
}: {
  editor: Editor;
  etag?: string;
  onDeleted: () => void;
}) {
  const remove = useAction(async () => {
    await api.delete(resourcePath(editor.type, editor.name), { headers: { 'If-Match': etag ?? '' } });
    onDeleted();
  });
  return (
    <Button
      variant="subtle"
      color="red"
      c="var(--mantine-color-error)"
      loading={remove.isPending}
      onClick={() => confirmAction({ title: common.deleteNamed(editor.name), onConfirm: remove.mutate })}
    >
      {common.delete}
    </Button>
  );
}

function Body({ stored, onDirty, ...props }: DrawerProps & { stored: Stored; onDirty: (isDirty: boolean) => void }) {
  const editor = useEditor(props.type, props.name ?? props.suggestedName ?? '', stored);
  const [tab, setTab] = useState<string | null>(props.startsAtTest ? 'test' : 'settings');
  const hasTabs = Boolean(props.test) || !editor.isNew;
  useEffect(() => void (editor.refusals && setTab('settings')), [editor.refusals]);
  useEffect(() => void onDirty(editor.isDirty), [editor.isDirty]);
  async function save() {
    if (!(await editor.save())) return;
    await props.onSaved?.(editor);
    notify(common.saved);
    props.onClose();
  }
  useSaveKey(() => (editor.isDirty || editor.isNew) && !editor.isSaving && save());
  return (
    <>
      <Tabs value={tab} onChange={setTab} keepMounted={false} flex={1} pb="xl">
        {hasTabs && (
          <Tabs.List mb="md">
            <Tabs.Tab value="settings">{t.settings}</Tabs.Tab>
            {props.test && <Tabs.Tab value="test">{t.trial}</Tabs.Tab>}
            {!editor.isNew && <Tabs.Tab value="versions">{t.versions}</Tabs.Tab>}
          </Tabs.List>
        )}
        <Tabs.Panel value={tab ?? ''} {...(!hasTabs && { role: undefined, 'aria-labelledby': undefined })}>
          <EditorFrame editor={editor}>
            {tab === 'versions' ? (
              <Versions editor={editor} />
            ) : tab === 'test' ? (
              props.test?.(editor)
            ) : (
              props.children(editor)
            )}
          </EditorFrame>
        </Tabs.Panel>
      </Tabs>
      <Group className="save-bar">
        {!editor.isNew && <DeleteButton editor={editor} onDeleted={props.onClose} />}
        {props.test && tab === 'settings' && (
          <Button variant="default" visibleFrom="xs" onClick={() => setTab('test')}>
            {common.test}
          </Button>
        )}
        <SaveButtons editor={editor} onSave={() => void save()} />
      </Group>
    </>
  );
}

/** Edits one resource at the side of the page. Render it only while it is open. */
export function ResourceDrawer(props: DrawerProps) {
  const stored = useStored(props.type, props.name, props.blank);
  const isDirty = useRef(false);
  function close(): boolean {
    const mayClose = !isDirty.current || confirm(common.leave);
    if (mayClose) props.onClose();
    return mayClose;
  }
  useBackCloses(close);
  return (
    <Drawer
      opened
      position="right"
      size={760}
      zIndex={190}
      title={props.title}
      onClose={close}
      styles={{
        content: { display: 'flex', flexDirection: 'column' },
        body: { flex: 1, display: 'flex', flexDirection: 'column', paddingBottom: 0 },
      }}
    >
      <Loaded query={stored}>
        {(data) => <Body {...props} stored={data} onDirty={(now) => (isDirty.current = now)} />}
      </Loaded>
    </Drawer>
  );
}
