import { Select, Switch } from '@mantine/core';
import { useField } from '../../editor/draft';
import { NameFields } from '../../editor/EditorFrame';
import { Columns, More, SwitchField, TagsField, TextField, toOptions } from '../../editor/fields';
import { FileField } from '../../editor/FileField';
import type { Editor } from '../../editor/useEditor';
import { Section } from '../../ui/Page';
import type { Agent } from '../agent';
import { t } from '../strings';

export function Visibility() {
  const { value = 'private', set } = useField<Agent['visibility']>('/visibility');
  const chosen = typeof value === 'string' ? value : 'grouped';
  return (
    <Columns>
      <Select
        label={t.visibility}
        data={toOptions({ private: t.private, public: t.public, grouped: t.grouped })}
        value={chosen}
        allowDeselect={false}
        onChange={(next) =>
          next !== chosen && set(next === 'grouped' ? { groups: [] } : next === 'public' ? next : undefined)
        }
      />
      {chosen === 'grouped' && <TagsField at="/visibility/groups" label={t.groups} />}
    </Columns>
  );
}

export function PromptTab({ editor }: { editor: Editor }) {
  const mode = useField<string>('/mode');
  return (
    <>
      <Section title={t.words}>
        <TextField at="/prompt" label={t.prompt} description={t.promptHint} rows={8} />
        <TextField at="/greeting" label={t.greeting} description={t.greetingHint} rows={1} />
        <SwitchField at="/memory" label={t.memory} description={t.memoryHint} />
        <More holds={['/prompt_file', '/language']}>
          <FileField at="/prompt_file" label={t.promptFile} accept=".md,.txt" isOptional />
          <TextField
            at="/language"
            label={t.templateLanguage}
            placeholder={t.automatic}
            suggestions={['ru', 'en', 'en-GB']}
          />
        </More>
      </Section>
      <Section title={t.general}>
        <NameFields editor={editor} />
        <Visibility />
        <SwitchField at="/active" label={t.active} description={t.activeHint} byDefault />
        <Switch
          label={t.listener}
          description={t.listenerHint}
          checked={mode.value === 'listener'}
          error={mode.error}
          onChange={({ target }) => mode.set(target.checked ? 'listener' : undefined)}
        />
      </Section>
    </>
  );
}
