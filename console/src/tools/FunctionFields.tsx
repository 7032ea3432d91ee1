// What the functions of every kind of tool have.
import { Input, Select, Stack, TextInput } from '@mantine/core';
import { IconMathFunction, IconTrash } from '@tabler/icons-react';
import type { ReactNode } from 'react';
import type { Config } from '../api/queries';
import { Scope, useField } from '../editor/draft';
import { Columns, monospace, TextField, toOptions } from '../editor/fields';
import { freeName } from '../editor/identifier';
import { setAt, token, Unfinished } from '../editor/json';
import { AddButton, PairsField } from '../editor/PairsField';
import { t as editorText } from '../editor/strings';
import { Item } from '../ui/Choices';
import { IconButton } from '../ui/IconButton';
import { common } from '../ui/strings';
import { RulesFields } from './rules/RulesFields';
import { t } from './strings';

export function PurposeField({ placeholder }: { placeholder?: string }) {
  return (
    <TextField at="/description" label={t.purpose} description={t.purposeHint} placeholder={placeholder} rows={1} />
  );
}

export function BindField({ names }: { names?: string[] }) {
  return (
    <PairsField
      at="/bind"
      label={t.bind}
      description={t.bindHint}
      addLabel={t.addBind}
      nameLabel={t.bindName}
      valueLabel={t.bindSource}
      nameSuggestions={names}
      suggestions={['customer_id', 'conversation_id', 'phone_number', 'variables.', 'call_parameters.']}
    />
  );
}

export function ConfirmFields() {
  const { value, set, error } = useField<string | boolean>('/confirm');
  return (
    <Columns>
      <Select
        label={t.confirm}
        data={toOptions({ default: t.confirmDefault, always: t.always, never: t.never })}
        value={value === undefined ? 'default' : value ? 'always' : 'never'}
        allowDeselect={false}
        onChange={(chosen) => set(chosen === 'default' ? undefined : chosen === 'always')}
      />
      {value && (
        <TextInput
          label={t.question}
          placeholder={t.questionExample}
          value={value === true ? '' : value}
          error={error}
          onChange={({ target }) => set(target.value || true)}
        />
      )}
    </Columns>
  );
}

/** A name that cannot be a key yet waits inside its function, where it stops a save. */
const pendingName = '/$name';

function FunctionCard({ name, children }: { name: string; children: ReactNode }) {
  const { value: all = {}, set } = useField<Config>('/functions');
  const own = useField<Config>(`/functions${token(name)}`);
  const pending = useField<Unfinished<string>>(`/functions${token(name)}${pendingName}`).value;
  function rename(next: string) {
    const isTaken = next !== name && Object.hasOwn(all, next);
    const fault = isTaken ? editorText.twice(next) : !/^[A-Za-z_][\w-]*$/.test(next) && t.badName;
    if (fault) return own.set(setAt(own.value, pendingName, new Unfinished(next, fault)));
    const renamed = [next, setAt(own.value, pendingName, undefined)];
    set(Object.fromEntries(Object.entries(all).map((entry) => (entry[0] === name ? renamed : entry))));
  }
  return (
    <Item
      title={name || t.newFunction}
      icon={IconMathFunction}
      actions={<IconButton label={`${common.remove} ${name}`} icon={IconTrash} onClick={() => own.set(undefined)} />}
    >
      <TextInput
        label={t.functionName}
        placeholder="get_order_status"
        styles={monospace}
        value={pending?.typed ?? name}
        error={pending?.message ?? own.ownError}
        onChange={({ target }) => rename(target.value)}
      />
      <Scope at={`/functions${token(name)}`}>
        <PurposeField />
        {children}
        <RulesFields />
      </Scope>
    </Item>
  );
}

/** Functions that the user names. The children are the fields of one. */
export function FunctionList(props: { label: string; description: string; addLabel: string; children: ReactNode }) {
  const { value = {}, set, ownError } = useField<Config>('/functions');
  const names = Object.keys(value);
  return (
    <Stack gap="xs">
      <Input.Wrapper label={props.label} labelElement="div" description={props.description} error={ownError} />
      {names.map((name, index) => (
        <FunctionCard key={index} name={name}>
          {props.children}
        </FunctionCard>
      ))}
      <AddButton onClick={() => set({ ...value, [freeName('', names)]: {} })}>{props.addLabel}</AddButton>
    </Stack>
  );
}
