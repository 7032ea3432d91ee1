import { Alert, Box, Card, Checkbox, Divider, Group, Input, Stack, Text, TextInput } from '@mantine/core';
import { IconSearch } from '@tabler/icons-react';
import { useState } from 'react';
import type { Config } from '../api/queries';
import { Scope, useField } from '../editor/draft';
import { More } from '../editor/fields';
import { token, Unfinished, unlessEmpty } from '../editor/json';
import { SmallButton } from '../ui/Choices';
import { common } from '../ui/strings';
import { BindField, ConfirmFields, PurposeField } from './FunctionFields';
import type { ListedFunction } from './kinds';
import { RulesFields } from './rules/RulesFields';
import { t } from './strings';

const mostShown = 100;
const namesOf = (listed: ListedFunction) => listed.allowed_by ?? ([listed.name] as const);

function Adjustments({ listed }: { listed: ListedFunction }) {
  const settings = useField<Config>('/functions').value ?? {};
  const at = `/functions${token(namesOf(listed).find((name) => Object.hasOwn(settings, name)) ?? namesOf(listed)[0])}`;
  return (
    <Box pl={32}>
      <More holds={[at]} label={t.adjust}>
        <Scope at={at}>
          <PurposeField placeholder={listed.description} />
          <ConfirmFields />
          <BindField names={Object.keys(listed.parameters?.properties ?? {})} />
          <RulesFields />
        </Scope>
      </More>
    </Box>
  );
}

/** Those of the names that none of the functions has. */
export const unknownAmong = (names: string[], functions: ListedFunction[]) =>
  names.filter((name) => !functions.some((each) => [each.name, ...namesOf(each)].includes(name)));

/** Settings for functions that are gone have no row in the list, and would stop every save. */
function Leftovers({ functions }: { functions: ListedFunction[] }) {
  const settings = useField<Config>('/functions');
  const allow = useField<string[] | Unfinished>('/allow');
  const allowed = Array.isArray(allow.value) ? allow.value : [];
  const gone = unknownAmong([...new Set([...Object.keys(settings.value ?? {}), ...allowed])], functions);
  if (!gone.length) return null;
  function drop() {
    settings.set(
      unlessEmpty(Object.fromEntries(Object.entries(settings.value ?? {}).filter(([name]) => !gone.includes(name)))),
    );
    if (allowed.length)
      allow.set(unlessEmpty(allowed.filter((name) => !gone.includes(name))) ?? new Unfinished([], t.tickOne));
  }
  return (
    <Alert color="yellow" role="note" mb="xs">
      <Text mb="xs" className="plain-text">
        {t.unknownNames(gone.join(', '))}
      </Text>
      <SmallButton onClick={drop}>{t.dropSettings}</SmallButton>
    </Alert>
  );
}

/** Ticks make `allow`. An empty one would allow everything, so with no tick the tool cannot be saved. */
export function FunctionPicker({ label, functions }: { label: string; functions: ListedFunction[] }) {
  const { value, set, error } = useField<string[] | Unfinished>('/allow');
  const [search, setSearch] = useState('');
  const allowed = new Set(Array.isArray(value) ? value : []);
  const allowsAll = !(value instanceof Unfinished) && !allowed.size;
  const ticked = new Set(functions.filter((each) => allowsAll || namesOf(each).some((name) => allowed.has(name))));
  const tick = (chosen: ListedFunction[]) =>
    set(chosen.length ? chosen.map((each) => namesOf(each)[0]) : new Unfinished([], t.tickOne));
  const toggle = (one: ListedFunction) => tick(functions.filter((each) => ticked.has(each) !== (each === one)));
  const found = functions.filter((each) =>
    `${namesOf(each).join(' ')} ${each.description}`.toLowerCase().includes(search.toLowerCase()),
  );
  return (
    <Input.Wrapper
      role="group"
      aria-label={label}
      label={`${label}: ${t.ticked(ticked.size, functions.length)}`}
      labelElement="div"
      error={value instanceof Unfinished ? value.message : error}
    >
      <Leftovers functions={functions} />
      <Card padding="sm" mb={5}>
        <Group justify="space-between">
          <Checkbox
            label={t.all}
            checked={allowsAll}
            indeterminate={!allowsAll && ticked.size > 0}
            onChange={() => (allowsAll ? tick([]) : set(undefined))}
          />
          {functions.length > 8 && (
            <TextInput
              size="xs"
              aria-label={common.search}
              leftSection={<IconSearch size={14} />}
              value={search}
              onChange={({ target }) => setSearch(target.value)}
            />
          )}
        </Group>
        <Divider my="sm" />
        <Stack gap="sm" mah={520} style={{ overflowY: 'auto' }} p={2}>
          {found.slice(0, mostShown).map((each) => (
            <Stack key={each.name} gap={2}>
              <Checkbox
                label={namesOf(each)[0]}
                description={
                  <Text span size="xs" lineClamp={3} className="plain-text">
                    {each.description}
                  </Text>
                }
                styles={{ label: { fontFamily: 'var(--mantine-font-family-monospace)', overflowWrap: 'anywhere' } }}
                checked={ticked.has(each)}
                onChange={() => toggle(each)}
              />
              {ticked.has(each) && <Adjustments listed={each} />}
            </Stack>
          ))}
          {found.length > mostShown && <Text c="dimmed">{t.narrow}</Text>}
        </Stack>
      </Card>
    </Input.Wrapper>
  );
}
