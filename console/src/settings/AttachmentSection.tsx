import { Columns, NumberField, ResourceField, SwitchField, TextField } from '../editor/fields';
import { strings } from '../i18n';
import { Section } from '../ui/Page';

const t = strings({
  title: ['Attachments', 'Вложения'],
  about: ['Photos, voice notes and documents in messages.', 'Фото, голосовые и документы в сообщениях.'],
  fromGuests: ['Guests may send files', 'Гости могут отправлять файлы'],
  largest: ['Largest file, in MB', 'Наибольший файл, МБ'],
  stt: ['Transcribes voice notes', 'Расшифровка голосовых'],
  language: ['Language of voice notes', 'Язык голосовых'],
  agents: ['As on the agent’s calls', 'Как в звонках агента'],
  encoding: ['Encoding of text that is not UTF-8', 'Кодировка текста не в UTF-8'],
});

export function AttachmentSection() {
  return (
    <Section title={t.title} description={t.about}>
      <SwitchField at="/attachments/from_guests" label={t.fromGuests} byDefault />
      <Columns minWidth={260}>
        <ResourceField at="/attachments/stt" type="speech" label={t.stt} placeholder={t.agents} isOptional />
        <TextField at="/attachments/language" label={t.language} placeholder={t.agents} suggestions={['ru', 'en']} />
        <NumberField at="/attachments/max_megabytes" label={t.largest} placeholder="20" />
        <TextField at="/attachments/encoding" label={t.encoding} suggestions={['windows-1251']} />
      </Columns>
    </Section>
  );
}
