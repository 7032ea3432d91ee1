// Fields that name a function of any tool, and give it arguments.
import { useGet } from '../api/queries';
import { useField } from '../editor/draft';
import { type FieldProps, JsonField, TagsField, TextField } from '../editor/fields';
import { Unfinished } from '../editor/json';
import { PairsField } from '../editor/PairsField';
import { t } from './strings';

interface Named {
  tool: string;
  name: string;
  parameters: string[];
}

export const useFunctions = () => useGet<{ functions: Named[] }>('/v1/admin/functions').data?.functions ?? [];

const useNames = () => useFunctions().map(({ tool, name }) => `${tool}.${name}`);

/** Any name may be typed, since an MCP server's functions are not listed. */
export function FunctionField(props: FieldProps) {
  return <TextField placeholder={t.chooseFunction} {...props} suggestions={useNames()} isCode />;
}

export function FunctionsField(props: FieldProps) {
  return <TagsField placeholder={t.chooseFunction} {...props} suggestions={useNames()} />;
}

/** The `with` beside a `call`. Rows hold text, so one with lists or objects in it is edited as JSON. */
export function ArgumentsField({ suggestions, description }: { suggestions: string[]; description: string }) {
  const call = useField<string>('/call').value;
  const { value = {} } = useField<object>('/with');
  const called = useFunctions().find(({ tool, name }) => [name, `${tool}.${name}`].includes(call ?? ''));
  const isNested =
    value instanceof Unfinished
      ? typeof value.typed === 'string'
      : Object.values(value).some((each) => typeof each !== 'string');
  if (isNested) return <JsonField at="/with" label={t.arguments} description={description} />;
  return (
    <PairsField
      at="/with"
      label={t.plainArguments}
      description={description}
      addLabel={t.addArgument}
      nameLabel={t.argument}
      nameSuggestions={called?.parameters}
      suggestions={suggestions.map((name) => `{{ ${name} }}`)}
    />
  );
}
