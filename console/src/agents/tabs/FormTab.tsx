import { Alert, Button, Group, Menu, Stack, Text } from '@mantine/core';
import { IconChevronDown } from '@tabler/icons-react';
import { useEffect, useState } from 'react';
import { useResponders } from '../../desk/data';
import { DraftProvider, Scope, useField } from '../../editor/draft';
import { PresenceField, SelectField, SwitchField, TextField } from '../../editor/fields';
import { isWithin, setAt } from '../../editor/json';
import { AddButton } from '../../editor/PairsField';
import type { Editor } from '../../editor/useEditor';
import { phraseFor } from '../../i18n';
import { Loaded, Section } from '../../ui/Page';
import type { Agent, FormField } from '../agent';
import { t } from '../strings';
import { fieldsOf, type FormTemplates, templateNames, useFormTemplates } from '../templates';
import { CallField, SwitchWithText } from './FormCalls';
import { FormFieldCard } from './FormFieldCard';

/** A form that names a template is shown with the template's fields, and stores them once one is edited. */
function writtenOut(editor: Editor, forms: FormTemplates): Editor {
  const { template, fields = [], ...rest } = (editor.value as Agent).form ?? {};
  if (!template) return editor;
  const given = forms[template] ?? [];
  const inherited = given.map((field) => fields.find(({ name }) => name === field.name) ?? field);
  const form = { ...rest, fields: [...inherited, ...fields.filter((field) => !inherited.includes(field))] };
  const value = { ...editor.value, form };
  return { ...editor, value, set: (pointer, member) => editor.set('/form', setAt(value, pointer, member).form) };
}

function FieldList({ editor, forms }: { editor: Editor; forms: FormTemplates }) {
  const { value: fields = [], set } = useField<FormField[]>('/form/fields');
  const [open, setOpen] = useState<number>();
  useEffect(() => {
    const refused = fields.findIndex((_, index) =>
      editor.faults.some(({ pointer }) => isWithin(pointer ?? '', `/form/fields/${index}`)),
    );
    if (refused >= 0) setOpen(refused);
  }, [editor.refusals]);
  function change(next: FormField[], opened?: number) {
    set(next);
    setOpen(opened);
  }
  const swapWithNext = (index: number) =>
    change(fields.toSpliced(index, 2, ...fields.slice(index, index + 2).reverse()));
  const startFrom = (id: string) => (!fields.length || confirm(t.replaceFields)) && change(fieldsOf(forms, id));
  return (
    <Stack gap="xs">
      {fields.map((_, index) => (
        <Scope key={index} at={`/form/fields/${index}`}>
          <FormFieldCard
            isOpen={open === index}
            onOpen={(isOpen) => setOpen(isOpen ? index : undefined)}
            onUp={index > 0 ? () => swapWithNext(index - 1) : undefined}
            onDown={index < fields.length - 1 ? () => swapWithNext(index) : undefined}
            onRemove={() => change(fields.toSpliced(index, 1))}
          />
        </Scope>
      ))}
      <Group gap="xs">
        <AddButton onClick={() => change([...fields, { required: true }], fields.length)}>{t.addField}</AddButton>
        <Menu position="bottom-start" shadow="md">
          <Menu.Target>
            <Button variant="default" size="xs" rightSection={<IconChevronDown size={14} />}>
              {t.formTemplate}
            </Button>
          </Menu.Target>
          <Menu.Dropdown>
            {Object.keys(forms).map((id) => (
              <Menu.Item key={id} onClick={() => startFrom(id)}>
                {phraseFor(templateNames, id)}
              </Menu.Item>
            ))}
          </Menu.Dropdown>
        </Menu>
      </Group>
      {fields.length > 0 && !fields.some(({ required }) => required) && (
        <Alert color="yellow" role="note">
          <Text>{t.noneRequired}</Text>
        </Alert>
      )}
    </Stack>
  );
}

function Completion() {
  const fields = useField<FormField[]>('/fields').value ?? [];
  const answers = [...new Set(fields.map(({ name }) => `fields.${name}`))];
  const [submit, confirm, change, cancel] = [
    useField('/submit'),
    useField('/confirm'),
    useField('/change'),
    useField('/cancel'),
  ];
  const responders = useResponders();
  return (
    <Section title={t.done}>
      <CallField at="/submit" label={t.submit} suggestions={answers} hint={t.submitHint} />
      {[submit, confirm, change, cancel].some(({ value }) => value) && (
        <>
          <SwitchWithText at="/confirm" label={t.readBack} textLabel={t.readBackText} placeholder={t.plainList} />
          {(['change', 'cancel'] as const).map((action) => (
            <CallField
              key={action}
              at={`/${action}`}
              label={t[action]}
              suggestions={['submit_result.id', ...answers]}
              hint={t.amendHint}
            >
              <TextField at="/closing" label={t.amended} rows={1} />
            </CallField>
          ))}
        </>
      )}
      <TextField at="/closing" label={t.closing} description={t.closingHint} rows={1} />
      <SwitchField at="/end_call" label={t.endsCall} />
      <SwitchWithText at="/return_to" label={t.thenReturn} textLabel={t.returnState} placeholder="/OrderConfirmed" />
      <SelectField at="/handoff" label={t.thenHandOff} choices={responders} isOptional />
    </Section>
  );
}

export function FormTab({ editor }: { editor: Editor }) {
  return (
    <Loaded query={useFormTemplates()}>
      {({ templates }) => (
        <DraftProvider draft={writtenOut(editor, templates)}>
          <Section title={t.form} description={t.formText}>
            <PresenceField at="/form" label={t.collects}>
              <FieldList editor={editor} forms={templates} />
            </PresenceField>
          </Section>
          {Boolean(editor.value.form) && (
            <Scope at="/form">
              <Completion />
            </Scope>
          )}
        </DraftProvider>
      )}
    </Loaded>
  );
}
