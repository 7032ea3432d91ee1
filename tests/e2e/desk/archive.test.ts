import assert from 'node:assert/strict';
import { execSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import type { Client, Conversation } from '../support/client.ts';
import { readCsv } from '../support/csv.ts';
import { root } from '../support/cli.ts';
import { fails, says } from '../support/model.ts';
import { startServer } from '../support/server.ts';
import { refuseInserts, sqliteOnly, storeSql } from '../support/store.ts';
import { sleep, until } from '../support/wait.ts';
import { startRestaurant } from './project.ts';

const { model, project, converse, askAboutOrder, book } = await startRestaurant();
const server = await startServer({ project });

const late = await askAboutOrder(server, 'Где моя доставка? Мой номер 8 (916) 123-45-67', '1', { customer_id: 'c-7' });
const broken = await askAboutOrder(server, 'My orders were cancelled', 'broken', { phone_number: '+74950001122' });
const booked = await book(server, { name: '=HYPERLINK("x"); Пётр', phone: '89035550011', deposit: 1990.5 });
const begun = await book(server, { name: 'Иванова' });
await server.ok('POST', `${begun.path}/end`);
const refused = await converse(server, 'support', 'Алло', {}, fails(400, 'no'));

const list = (query: Record<string, string>, client: Client = server) =>
  client.ok('GET', `/v1/conversations?${new URLSearchParams(query)}`);
const found = async (query: Record<string, string>, client?: Client) =>
  (await list(query, client)).conversations.map(({ id }: any) => id);
const ids = (...conversations: Conversation[]) => conversations.map(({ started }) => started.id);
const today = new Intl.DateTimeFormat('sv', { timeZone: project.settings.timezone }).format(Date.now());

test('words, numbers and filters find conversations, newest first', async () => {
  const rows: [Record<string, string>, Conversation[]][] = [
    [{}, [refused, begun, booked, broken, late]],
    [{ q: 'доставки' }, [late]],
    [{ q: 'cancel order' }, [broken]],
    [{ q: 'заказы' }, [broken, late]],
    [{ q: '+79161234567' }, [late]],
    [{ q: '8 495 000-11-22' }, [broken]],
    [{ q: '+7 903 555 00 11' }, [booked]],
    [{ q: 'Иванов' }, [begun]],
    [{ q: late.started.id }, [late]],
    [{ q: 'доставка столик' }, []],
    [{ q: `"доставка" * ' (:&!` }, [late]],
    [{ q: '?!' }, []],
    [{ q: 'заказ', customer_id: 'c-7' }, [late]],
    [{ agent: 'booking', form_status: 'partial' }, [begun]],
    [{ status: 'ended', end_reason: 'form_completed' }, [booked]],
    [{ failed: 'true' }, [refused, broken]],
    [{ function: 'get_order', status: 'active', test: 'false', channel: 'chat' }, [broken, late]],
    [{ from: (await booked.read()).created_at.slice(0, 10), to: today, agent: 'booking' }, [begun, booked]],
    [{ to: '2020-01-01' }, []],
    [{ from: '2999-01-01T00:00Z' }, []],
  ];
  for (const [query, want] of rows) assert.deepEqual(await found(query), ids(...want), JSON.stringify(query));
});

test("the manual's commands work", () => {
  const commands = /```sh\n(.*?)```/s.exec(readFileSync(join(root, 'docs/conversations.md'), 'utf8'))![1]!;
  const [search, sheet, statistics] = commands
    .replaceAll('localhost:8080', server.url)
    .split('\n', 3)
    .map((command) => String(execSync(`${command} -fsS`, { env: { ...process.env, KEY: server.key } })));
  assert.equal(JSON.parse(search!).conversations[0].id, late.started.id);
  assert.ok(sheet!.includes(`"${booked.started.id}";`));
  assert.equal(JSON.parse(statistics!).series.length, 30);
});

test('a preview marks the match, and is otherwise the last thing that the user said', async () => {
  assert.deepEqual((await list({ q: '89161234567 доставку', preview: 'true' })).conversations[0].preview, {
    role: 'user',
    parts: [
      { text: 'Где моя ' },
      { text: 'доставка', match: true },
      { text: '? Мой номер ' },
      { text: '8 (916) 123-45-67', match: true },
    ],
  });
  const [{ preview }] = (await list({ failed: 'true', preview: 'true' })).conversations;
  assert.deepEqual(preview.parts, [{ text: 'Алло' }]);
});

test('a bad query names its parameter', async () => {
  for (const [path, pointer] of [
    ['conversations?from=31.01.2027', '/from'],
    ['conversations?from=2027-02-02&to=2027-02-01', '/to'],
    ['conversations?before=nonsense', '/before'],
    [`conversations?q=${'a+'.repeat(33)}`, '/q'],
    [`conversations/export?q=${'a+'.repeat(33)}`, '/q'],
    ['statistics?from=2001-01-01', '/from'],
    ['statistics?from=2999-01-01', '/from'],
  ]) {
    const { status, body } = await server.request('GET', `/v1/${path}`);
    assert.deepEqual([status, body.error.pointer], [400, pointer], path);
  }
});

test('a key for one agent finds, counts and exports only its own', async () => {
  const key = await server.newKey({ type: 'secret', agents: ['booking'] });
  assert.deepEqual(await found({}, key), ids(begun, booked));
  assert.deepEqual(await found({ q: 'доставка' }, key), []);
  assert.deepEqual((await key.ok('GET', '/v1/statistics')).agents, { booking: { conversations: 2 } });
  assert.equal((await key.request('GET', '/v1/statistics?agent=support')).status, 403);
  assert.doesNotMatch((await key.request('GET', '/v1/conversations/export')).text, /support/);
  const other = await server.newKey({ type: 'secret', agents: ['support'] });
  assert.doesNotMatch((await other.request('GET', '/v1/conversations/export')).text, /fields\./);
});

test('statistics count each thing once, however often a conversation is indexed', async () => {
  model.script(async (...request) => {
    await sleep(300);
    says('Да.')(...request);
  });
  await late.say('Точно?');
  await server.restart();
  await server.ok('POST', '/v1/admin/agents/support/test', { text: 'A test is not counted' });
  const { total, series, functions, step } = await server.ok('GET', '/v1/statistics');
  const { conversations, messages, failed_turns, forms_complete, forms_partial, forms_abandoned } = total;
  assert.deepEqual(
    [conversations, messages, failed_turns, forms_complete, forms_partial, forms_abandoned],
    [5, 6, 1, 1, 1, 0],
  );
  assert.deepEqual([functions.get_order.tool_calls, functions.get_order.tool_failures], [2, 1]);
  assert.ok(total.reply_p95_ms >= 250 && total.reply_p50_ms <= total.reply_p95_ms, JSON.stringify(total));
  assert.deepEqual([step, series.length, series[6].start], ['day', 7, `${today}T00:00:00+10:00`]);
  assert.equal(series[5].conversations + series[6].conversations, 5);
  assert.equal(series[0].reply_p50_ms, null);
  const hourly = await server.ok('GET', '/v1/statistics?days=2&agent=booking');
  assert.deepEqual([hourly.step, hourly.series.length, hourly.total.conversations], ['hour', 48, 2]);
});

async function exported(query: string, separator: string, client: Client = server): Promise<Record<string, string>[]> {
  const input = Buffer.from(await (await client.send('GET', `/v1/conversations/export?${query}`)).arrayBuffer());
  assert.equal(input.subarray(0, 3).toString('hex'), 'efbbbf');
  return readCsv(input, separator);
}

test('an export has a column for each field, in which text stays text', async () => {
  const [row, ...rest] = await exported('form_status=complete&locale=ru', ';');
  assert.deepEqual(
    [rest, row['Поле name'], row['Поле phone'], row['Поле deposit'], row['Переписка']],
    [[], `'=HYPERLINK("x"); Пётр`, "'+79035550011", '1990,5', 'клиент: Хочу столик\nbooking: Ждём вас!'],
  );
  assert.equal(Date.parse(`${row['Начало']}+10:00`), Date.parse((await booked.read()).created_at.slice(0, 19) + 'Z'));
  assert.equal((await exported('form_status=complete', ','))[0]['fields.deposit'], '1990.5');
  assert.deepEqual(await exported('q=ничего', ','), []);
});

test('pages and exports miss nothing and repeat nothing, also of conversations begun at once', async () => {
  const busy = await startServer({ project });
  const history = (text: string) => ({ history: [{ role: 'user', text }] });
  const all: string[] = [];
  for (let round = 0; round < 10; round++)
    all.push(
      ...ids(...(await Promise.all(Array.from({ length: 25 }, () => busy.talkTo('support', history('пицца')))))),
    );
  const long = Array.from({ length: 9 }, (_, i) => ({ role: 'user', text: `${'шум '.repeat(12000)} пицца ${i}x` }));
  const longest = await busy.talkTo('support', { history: long });
  await busy.ok('POST', `${longest.path}/takeover`);
  for (const text of ['гул '.repeat(20000), 'шорох '.repeat(15000), 'финал']) await longest.say(text);
  all.push(longest.started.id);
  await until(async () => !(await list({}, busy)).indexing);
  const paged: string[] = [];
  for (let page = await list({ q: 'пиццы', limit: '7' }, busy); ;) {
    paged.push(...page.conversations.map(({ id }: any) => id));
    if (!page.next) break;
    page = await list({ q: 'пиццы', limit: '7', before: page.next }, busy);
  }
  assert.deepEqual(paged, all.toSorted().reverse());
  assert.deepEqual(
    (await exported('', ',', busy)).map(({ id }) => id),
    paged,
  );
  assert.deepEqual(await found({ q: 'шум финал' }, busy), ids(longest));
});

test('while the store refuses the index, lists and reports are refused too, and not cut short', async () => {
  const full = await startServer({ project });
  const mend = refuseInserts(full.data, 'archive', 'the disk is full');
  const talk = await full.talkTo('support', { customer_id: 'c-1' });
  for (const path of ['conversations', 'conversations/export', 'statistics']) {
    const { status, body } = await full.request('GET', `/v1/${path}`);
    assert.equal(status, 503);
    assert.match(body.error.message, /cannot be indexed.*the disk is full/);
  }
  assert.deepEqual(await found({ customer_id: 'c-1' }, full), ids(talk));
  mend();
  assert.deepEqual(await found({}, full), ids(talk));
});

test('an erased conversation leaves the index', async (t) => {
  const secret = await converse(server, 'support', 'Кодовое слово абракадабра', {});
  assert.deepEqual(await found({ q: 'абракадабра' }), ids(secret));
  const file = join(server.data, 'beseda.db');
  const ask = (sql: string) => storeSql(server.data, sql);
  const termsOf = (where: string) => ask(`SELECT words FROM archive WHERE ${where}`).split(/\s+/);
  const others = termsOf(`conversation <> '${secret.started.id}'`);
  const own = termsOf(`conversation = '${secret.started.id}'`).filter((term) => !others.includes(term));

  await server.ok('DELETE', secret.path);
  assert.deepEqual(await found({ q: 'абракадабра' }), []);
  assert.equal(ask(`SELECT COUNT(*) FROM archive WHERE conversation = '${secret.started.id}'`), '0');
  assert.deepEqual(await found({ before: secret.started.id, test: 'false', limit: '1' }), ids(refused));
  await t.test("and, soon after, the index's pages", sqliteOnly, async () => {
    await until(() => ask("SELECT value FROM facts WHERE name = 'archive_deletions'") === '0');
    await server.stop();
    // FTS5 stores a term without the start that it shares with the one before.
    const isOnDisk = (term: string) => readFileSync(file).includes(term.slice(3));
    assert.deepEqual([own.length, own.filter(isOnDisk), others.every(isOnDisk)], [3, [], true]);
  });
});
