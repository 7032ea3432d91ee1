// The tools that read tables: a database, and a file.
import {
  CodeField,
  Columns,
  More,
  NumberField,
  SecretField,
  SelectField,
  TagsField,
  TextField,
} from '../editor/fields';
import { FileField } from '../editor/FileField';
import { CheckButton, useCheck, Verdict } from '../editor/trial';
import type { Editor } from '../editor/useEditor';
import { BindField, FunctionList } from './FunctionFields';
import { ParametersField } from './ParametersField';
import { RulesFields } from './rules/RulesFields';
import { t } from './strings';
import { TablePreview } from './TablePreview';

export function SqlFields({ editor }: { editor: Editor }) {
  const trial = useCheck(editor);
  // Queries that are still being written do not stand in the way of the check.
  const check = () => trial.mutate({ config: { ...editor.value, functions: editor.base.config.functions } });
  return (
    <>
      <Columns>
        <SelectField at="/driver" label={t.driver} choices={{ postgres: 'PostgreSQL', mysql: 'MySQL, MariaDB' }} />
        <TextField at="/host" label={t.host} placeholder="db.internal" isCode />
        <NumberField at="/port" label={t.port} placeholder={editor.value.driver === 'mysql' ? '3306' : '5432'} />
        <TextField at="/database" label={t.database} isCode />
        <TextField at="/user" label={t.user} description={t.userHint} isCode />
        <SecretField at="/password" label={t.password} />
        <SelectField
          at="/tls"
          label={t.tls}
          placeholder={t.tlsDefault}
          choices={{ verify: t.verify, unverified: t.unverified, off: t.off }}
          isOptional
        />
      </Columns>
      <CheckButton label={t.checkConnection} loading={trial.isPending} onClick={check} />
      <Verdict outcome={trial.data} success={t.connects} />
      <FunctionList label={t.queries} description={t.queriesHint} addLabel={t.addQuery}>
        <CodeField at="/sql" label="SQL" description={t.sqlHint} language="sql" />
        <ParametersField at="/parameters" />
        <BindField />
      </FunctionList>
    </>
  );
}

export function TableFileFields({ editor }: { editor: Editor }) {
  const automatic = { placeholder: t.automatic, isOptional: true };
  return (
    <>
      <FileField at="/file" label={t.file} description={t.fileHint} />
      <TablePreview editor={editor} />
      <TextField at="/about" label={t.contents} description={t.contentsHint} rows={2} />
      <More
        label={t.csv}
        holds={[
          '/file',
          '/encoding',
          '/delimiter',
          '/header_line',
          '/text_columns',
          '/null_values',
          '/decimal',
          '/date_order',
        ]}
      >
        <Columns>
          <TextField at="/encoding" label={t.encoding} placeholder="utf-8" suggestions={['windows-1251', 'utf-16']} />
          <SelectField
            at="/delimiter"
            label={t.delimiter}
            choices={{ comma: ',', semicolon: ';', tab: 'Tab', pipe: '|' }}
            {...automatic}
          />
          <NumberField at="/header_line" label={t.headerLine} placeholder={t.automatic} />
          <SelectField at="/decimal" label={t.decimal} choices={{ point: '1.5', comma: '1,5' }} {...automatic} />
          <SelectField
            at="/date_order"
            label={t.dateOrder}
            choices={{ dmy: '31/12/2026', mdy: '12/31/2026' }}
            {...automatic}
          />
        </Columns>
        <TagsField at="/text_columns" label={t.textColumns} />
        <TagsField at="/null_values" label={t.nullValues} />
      </More>
      <RulesFields />
    </>
  );
}
