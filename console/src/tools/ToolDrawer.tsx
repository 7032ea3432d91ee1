import { Text } from '@mantine/core';
import type { ComponentType } from 'react';
import { titleOf, useResources } from '../api/queries';
import { NameFields } from '../editor/EditorFrame';
import { Columns, More, NumberField, SelectField, TextField } from '../editor/fields';
import { CertificatesField } from '../editor/FileField';
import { PairsField } from '../editor/PairsField';
import { type DrawerProps, type Opened, ResourceDrawer } from '../editor/ResourceDrawer';
import { t as editorText } from '../editor/strings';
import type { Editor } from '../editor/useEditor';
import { SqlFields, TableFileFields } from './DataFields';
import { HttpFields } from './HttpFields';
import { kindOf, type Tool } from './kinds';
import { KnowledgeFields } from './knowledge/KnowledgeFields';
import { McpFields } from './McpFields';
import { OpenApiFields } from './OpenApiFields';
import { t } from './strings';
import { ToolTest } from './ToolTest';

const fieldsOfKinds: Record<string, ComponentType<{ editor: Editor }>> = {
  http: HttpFields,
  openapi: OpenApiFields,
  mcp: McpFields,
  sql: SqlFields,
  duckdb: TableFileFields,
  knowledge: KnowledgeFields,
};

/** The titles of the agents that have a tool. */
export function useUsers(): (tool: string) => string[] {
  const agents = useResources<{ tools?: string[] }>('agents').data ?? [];
  return (tool) => agents.filter(({ config }) => config.tools?.includes(tool)).map(titleOf);
}

function ToolFields({ editor }: { editor: Editor }) {
  const kind = String(editor.value.kind);
  const Fields = fieldsOfKinds[kind];
  const users = useUsers()(editor.name);
  return (
    <>
      {!editor.isNew && users.length > 1 && <Text c="dimmed">{t.shared(users.join(', '))}</Text>}
      <NameFields editor={editor} />
      <SelectField
        at="/access"
        label={t.access}
        description={t.accessHint}
        choices={{ public: t.public, personal: t.personal }}
        byDefault="public"
      />
      {Fields && <Fields editor={editor} />}
      <More
        label={t.limits}
        holds={['/timeout', '/max_response_bytes', '/max_rows', '/prefix', '/secrets', '/ca_file']}
      >
        <Columns>
          <TextField at="/timeout" label={editorText.timeout} placeholder="10s" />
          <NumberField at="/max_response_bytes" label={t.maxBytes} placeholder="65536" />
          {['sql', 'duckdb'].includes(kind) && <NumberField at="/max_rows" label={t.maxRows} placeholder="100" />}
          <TextField at="/prefix" label={t.prefix} isCode />
        </Columns>
        {kind === 'http' && (
          <PairsField at="/secrets" label={t.secrets} description={t.secretsHint} addLabel={t.addSecret} isSecret />
        )}
        {kind !== 'duckdb' && <CertificatesField />}
        <TextField at="/description" label={t.note} rows={1} />
      </More>
    </>
  );
}

export function ToolDrawer(props: Opened & Pick<DrawerProps, 'onClose' | 'onSaved'>) {
  const stored = useResources<Tool>('tools').data?.find(({ name }) => name === props.name);
  return (
    <ResourceDrawer
      type="tools"
      title={kindOf(props.blank ?? stored?.config)?.title ?? t.tools}
      test={(editor) => <ToolTest editor={editor} />}
      {...props}
    >
      {(editor) => <ToolFields editor={editor} />}
    </ResourceDrawer>
  );
}
