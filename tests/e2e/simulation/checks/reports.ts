// The export and the statistics agree with the ledger.
import { readCsv } from '../../support/csv.ts';
import { formNames } from '../project.ts';
import type { World } from '../world.ts';
import { checkForm, checkQuestions } from './record.ts';

export async function checkExport(world: World): Promise<void> {
  const rows = readCsv(Buffer.from(await (await world.server.send('GET', '/v1/conversations/export')).arrayBuffer()));
  for (const visit of world.visits.values()) {
    const own = rows.filter(({ id }) => id === visit.id);
    visit.checkEqual(
      'export: a conversation has one row until it is erased',
      own.length,
      visit.presence === 'erased' ? 0 : 1,
    );
    for (const row of own) {
      checkForm(visit, 'export', row.form_status!, { day: row['fields.day'], guests: Number(row['fields.guests']) });
      checkQuestions(visit, 'export', (text) => row.transcript!.includes(text));
      for (const text of visit.acceptedTexts)
        visit.check('export: every accepted message is there', row.transcript!.includes(`user: ${text}`), text);
    }
  }
}

export async function checkStatistics(world: World): Promise<void> {
  const { total, functions } = await world.server.ok('GET', '/v1/statistics');
  const visits = [...world.visits.values()];
  const compare = (what: string, got = 0, expected: number, of = '') =>
    world.check(`statistics: ${what}`, got === expected, { of, got, expected });
  compare('conversations, erased ones too', total.conversations, visits.length);
  compare('messages', total.messages, visits.flatMap(({ acceptedTexts }) => acceptedTexts).length);
  const made = visits.flatMap(({ submits }) => submits).filter(({ outcome }) => outcome === 'succeeded');
  compare('complete forms, in open chats too', total.forms_complete, made.length);
  for (const name of ['order', 'pay', ...formNames.map((form) => `submit_${form}`)]) {
    const sent = visits.flatMap(({ writes }) => writes).filter((write) => write.name === name);
    world.check('the run has tried every kind of write', sent.length, name);
    compare('calls that ran', functions[name]?.tool_calls, sent.length, name);
    const failed = sent.filter(({ outcome }) => outcome !== 'succeeded');
    compare('calls that failed', functions[name]?.tool_failures, failed.length, name);
  }
}
