import { Box, Group } from '@mantine/core';
import { useField } from '../editor/draft';
import { JsonField, More, SelectField, SwitchField, TextField } from '../editor/fields';
import { PairsField } from '../editor/PairsField';
import type { Editor } from '../editor/useEditor';
import { AuthFields } from './AuthFields';
import { BindField, ConfirmFields, FunctionList } from './FunctionFields';
import { ParametersField } from './ParametersField';
import { t } from './strings';

/** A body that is still an object stays JSON, so that choosing XML loses nothing. */
function Body() {
  const [format, body] = [useField('/body_format').value, useField('/body').value];
  if (format !== 'xml' || typeof body === 'object')
    return <JsonField at="/body" label={t.body} description={t.bodyHint} />;
  return <TextField at="/body" label={t.body} placeholder="<Find>{{ args.name }}</Find>" rows={4} isCode />;
}

function Endpoint() {
  const isGet = (useField<string>('/method').value ?? 'GET') === 'GET';
  return (
    <>
      <Group gap="xs" align="flex-start">
        <Box w={110}>
          <SelectField
            at="/method"
            label={t.method}
            choices={['GET', 'POST', 'PUT', 'PATCH', 'DELETE']}
            byDefault="GET"
          />
        </Box>
        <Box flex="1 1 220px">
          <TextField
            at="/url"
            label={t.url}
            description={t.urlHint}
            placeholder="https://shop.example/orders/{order_id}"
            isCode
          />
        </Box>
      </Group>
      <ParametersField at="/parameters" />
      <BindField />
      <More holds={['/confirm', '/headers', '/query', '/body', '/body_format', '/result', '/read_only']}>
        <ConfirmFields />
        <PairsField at="/headers" label={t.headers} description={t.headersHint} addLabel={t.addHeader} />
        <PairsField at="/query" label={t.query} addLabel={t.addParameter} />
        <Body />
        <SelectField
          at="/body_format"
          label={t.bodyFormat}
          choices={{ json: 'JSON', form: t.form, multipart: t.multipart, xml: 'XML' }}
          byDefault="json"
        />
        <JsonField at="/result" label={t.result} description={t.resultHint} />
        <SwitchField at="/read_only" label={t.readOnly} byDefault={isGet} />
      </More>
    </>
  );
}

export function HttpFields({ editor }: { editor: Editor }) {
  return (
    <>
      <AuthFields editor={editor} />
      <FunctionList label={t.functions} description={t.endpointsHint} addLabel={t.addFunction}>
        <Endpoint />
      </FunctionList>
    </>
  );
}
