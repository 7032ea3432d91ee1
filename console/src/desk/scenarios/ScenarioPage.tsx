import { Alert, Button, Group, Modal, Stack, Text } from '@mantine/core';
import { IconSettings } from '@tabler/icons-react';
import { useQuery } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import { Redirect, useParams } from 'wouter';
import { api } from '../../api/client';
import { titleOf, useResources } from '../../api/queries';
import { Diff } from '../../editor/Diff';
import { ResourceDrawer } from '../../editor/ResourceDrawer';
import { t as editorText } from '../../editor/strings';
import { Workbench } from '../../playground/Workbench';
import { useSaveKey } from '../../shell/front';
import { useLeaveGuard } from '../../shell/location';
import { Loaded, Page } from '../../ui/Page';
import { common } from '../../ui/strings';
import { ScenarioSettings } from './ScenarioSettings';
import { SourceEditor } from './SourceEditor';
import { type Files, refusedImports, sourcesPath, type Texts } from './sources';
import { t } from './strings';
import { type Sources, useSources } from './useSources';

function Conflict({ sources, theirs }: { sources: Sources; theirs: Files }) {
  const { stored, edits, settle } = sources;
  const clashes = Object.keys(edits).filter((file) => stored[file]?.digest !== theirs[file]?.digest);
  return (
    <Modal opened size="xl" title={editorText.conflict} onClose={sources.dismissConflict}>
      <Stack>
        <Text>{editorText.conflictText}</Text>
        {clashes.map((file) => (
          <div key={file}>
            <Text fw={600} mb={4} className="plain-text">
              {file}
            </Text>
            <Diff before={stored[file]?.text ?? ''} after={theirs[file]?.text ?? ''} />
          </div>
        ))}
        <Text c="dimmed">{t.mergeHint}</Text>
        <Group justify="flex-end" gap="xs">
          <Button variant="default" onClick={() => settle(false)}>
            {editorText.takeTheirs}
          </Button>
          <Button onClick={() => settle(true)}>{editorText.combine}</Button>
        </Group>
      </Stack>
    </Modal>
  );
}

function Scenario({ name, files, unsaved }: { name: string; files: Files; unsaved?: Texts }) {
  const sources = useSources(name, files, unsaved);
  const scenarios = useResources('scenarios');
  const scenario = scenarios.data?.find((item) => item.name === name);
  const [showsSettings, setShowsSettings] = useState(false);
  const isDirty = Object.keys(sources.edits).length > 0;
  const save = () => isDirty && !sources.save.isPending && sources.save.mutate();
  useLeaveGuard(isDirty);
  useSaveKey(save);
  if (scenarios.data && !scenario && !scenarios.isFetching && !isDirty && !sources.save.isPending)
    return <Redirect to="/scenarios" replace />;
  const page = (tryButton: ReactNode) => (
    <Page
      title={scenario ? titleOf(scenario) : name}
      width={1500}
      actions={
        <>
          {tryButton}
          {isDirty && (
            <Button variant="subtle" color="gray" onClick={sources.discard}>
              {editorText.discard}
            </Button>
          )}
          <Button
            variant="default"
            disabled={!scenario}
            leftSection={<IconSettings size={16} />}
            onClick={() => setShowsSettings(true)}
          >
            {editorText.settings}
          </Button>
          <Button disabled={!isDirty} loading={sources.save.isPending} onClick={save}>
            {common.save}
          </Button>
        </>
      }
    >
      {unsaved && isDirty && (
        <Alert color="yellow" role="note">
          {t.importNotSaved}
        </Alert>
      )}
      <SourceEditor sources={sources} folder={String(scenario?.config.path ?? name)} startsAtFault={Boolean(unsaved)} />
      {sources.theirs && <Conflict sources={sources} theirs={sources.theirs} />}
      {showsSettings && (
        <ResourceDrawer
          type="scenarios"
          name={name}
          title={editorText.settings}
          onClose={() => setShowsSettings(false)}
        >
          {(editor) => <ScenarioSettings editor={editor} />}
        </ResourceDrawer>
      )}
    </Page>
  );
  return (
    <Workbench isWide agent={name} hasVoice={Boolean(scenario?.config.voice)} isDirty={isDirty}>
      {page}
    </Workbench>
  );
}

export default function ScenarioPage() {
  const { name = '' } = useParams();
  // Read once for each visit: from then on the editor keeps what it is based on.
  const query = useQuery({
    queryKey: ['sources', name],
    queryFn: async (): Promise<{ files: Files; unsaved?: Texts }> => {
      const refused = refusedImports.get(name);
      refusedImports.delete(name);
      return refused ? { files: refused.stored, unsaved: refused.texts } : api.get(sourcesPath(name));
    },
    gcTime: 0,
    staleTime: Infinity,
  });
  if (query.data) return <Scenario key={name} name={name} {...query.data} />;
  return (
    <Page title={name} width={1500}>
      <Loaded query={query}>{() => null}</Loaded>
    </Page>
  );
}
