// The functions that a form calls by itself, and what else follows its last answer.
import { Stack, Switch, TextInput } from '@mantine/core';
import type { ReactNode } from 'react';
import { Scope, useField } from '../../editor/draft';
import { type FieldProps, PresenceField } from '../../editor/fields';
import { ArgumentsField, FunctionField } from '../../tools/FunctionChoice';
import { t } from '../strings';

interface CallProps extends FieldProps {
  suggestions: string[];
  hint: string;
  children?: ReactNode;
}

export function CallField({ suggestions, hint, children, ...field }: CallProps) {
  return (
    <PresenceField {...field}>
      <Scope at={field.at}>
        <Stack gap="sm" pl={{ sm: 50 }} role="group" aria-label={field.label}>
          <FunctionField at="/call" label={t.function} />
          <ArgumentsField suggestions={suggestions} description={hint} />
          {children}
        </Stack>
      </Scope>
    </PresenceField>
  );
}

/** For a field that is `true`, or a text that says more. */
export function SwitchWithText({ at, label, textLabel, placeholder }: FieldProps & { textLabel: string }) {
  const { value, set, error } = useField<string | boolean>(at);
  return (
    <>
      <Switch label={label} checked={Boolean(value)} onChange={({ target }) => set(target.checked || undefined)} />
      {value && (
        <TextInput
          pl={{ sm: 50 }}
          label={textLabel}
          placeholder={placeholder}
          value={value === true ? '' : value}
          error={error}
          onChange={({ target }) => set(target.value || true)}
        />
      )}
    </>
  );
}
