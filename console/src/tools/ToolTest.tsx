import { Button, Group, Input, PasswordInput, Select, Text, TextInput } from '@mantine/core';
import { IconPlayerPlay } from '@tabler/icons-react';
import { useEffect, useState } from 'react';
import type { Config } from '../api/queries';
import { DraftProvider } from '../editor/draft';
import { Columns } from '../editor/fields';
import { getAt, setAt } from '../editor/json';
import { PairsField } from '../editor/PairsField';
import { useJsonInput, useTrial, Verdict } from '../editor/trial';
import type { Editor } from '../editor/useEditor';
import { formatDuration } from '../i18n';
import { Failure, Spinner } from '../ui/Page';
import { Labelled } from '../ui/Text';
import { Exchange, type Traced } from './Exchange';
import type { ListedFunction, Listing, Schema } from './kinds';
import { t as rulesText } from './rules/strings';
import { t } from './strings';

interface Call extends Traced {
  result: unknown;
  variables?: object;
  customer_id?: string;
  duration_ms: number;
}

/** What the user overwrites: the required arguments, or all where none is. */
function sampleOf(schema: Schema = {}): unknown {
  const given = schema.default ?? getAt(schema, '/enum/0') ?? getAt(schema, '/examples/0');
  if (given !== undefined) return given;
  if (schema.type !== 'object' && !schema.properties)
    return { integer: 0, number: 0, boolean: false, array: [] }[String(schema.type)] ?? '';
  const wanted = Object.entries(schema.properties ?? {}).filter(([name]) => schema.required?.includes(name) ?? true);
  return Object.fromEntries(wanted.map(([name, property]) => [name, sampleOf(property)]));
}

function CallForm({ editor, listed }: { editor: Editor; listed: ListedFunction }) {
  const json = useJsonInput(t.arguments, sampleOf({ type: 'object', ...listed.parameters }));
  const [caller, setCaller] = useState<Record<string, string | undefined>>({});
  const [context, setContext] = useState<Config>({});
  const { token, ...identity } = caller;
  const trial = useTrial<Call>(editor, token ? { 'X-User-Token': token } : undefined);
  const call = trial.data;
  const bound = (key: string) => ({
    value: caller[key] ?? '',
    onChange: ({ target }: { target: { value: string } }) => setCaller({ ...caller, [key]: target.value || undefined }),
  });
  const run = () =>
    json.read((given) => trial.mutate({ function: listed.name, arguments: given, ...identity, ...context }));
  const found =
    call?.variables || call?.customer_id ? { customer_id: call.customer_id, variables: call.variables } : undefined;
  return (
    <>
      {json.input}
      <Columns>
        <TextInput label={t.customerId} placeholder={t.guest} {...bound('customer_id')} />
        <TextInput label={t.phone} {...bound('phone_number')} />
        {getAt(editor.value, '/auth/type') === 'passthrough' && (
          <PasswordInput label={t.userToken} {...bound('token')} />
        )}
      </Columns>
      <DraftProvider
        draft={{ value: context, faults: [], set: (at, member) => setContext(setAt(context, at, member)) }}
      >
        <PairsField at="/call_parameters" label={t.callParameters} addLabel={t.addCallParameter} />
        {JSON.stringify(editor.value).includes('variables.') && (
          <PairsField at="/variables" label={rulesText.variables} addLabel={rulesText.addVariable} />
        )}
      </DraftProvider>
      <Group>
        <Button leftSection={<IconPlayerPlay size={16} />} loading={trial.isPending} onClick={run}>
          {t.run}
        </Button>
        <Input.Description flex="1 1 200px">{t.forReal}</Input.Description>
      </Group>
      <Verdict outcome={call} success={`${t.worked} · ${formatDuration(call?.duration_ms ?? 0)}`} />
      <Exchange trial={call} given={call?.ok ? trial.variables?.arguments : undefined} />
      <Labelled label={call?.response ? t.modelGets : t.reply} value={call?.result} />
      <Labelled label={rulesText.found} value={found} />
    </>
  );
}

export function ToolTest({ editor }: { editor: Editor }) {
  const listing = useTrial<Listing>(editor);
  const [chosen, choose] = useState<string | null>(null);
  useEffect(() => listing.mutate({}), []);
  if (!listing.data) return <Spinner />;
  const { functions = [], error } = listing.data;
  const listed = functions.find(({ name }) => name === chosen) ?? functions[0];
  return (
    <>
      <Failure error={error} />
      {!listed && !error && <Text c="dimmed">{t.noFunctions}</Text>}
      {listed && (
        <>
          <Select
            label={t.function}
            description={
              <Text span size="xs" lineClamp={6} className="plain-text">
                {listed.description}
              </Text>
            }
            data={functions.map(({ name }) => name)}
            value={listed.name}
            searchable={functions.length > 10}
            limit={100}
            allowDeselect={false}
            onChange={choose}
          />
          <CallForm key={listed.name} editor={editor} listed={listed} />
        </>
      )}
    </>
  );
}
