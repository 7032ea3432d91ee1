// The console's Russian is found by the server's English words, so this fails when those change.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { toRussian } from '../../../console/src/ui/russian.ts';
import { fails } from '../support/model.ts';
import { startShop } from '../support/shop.ts';

const { server, model, backend } = await startShop();
const agent = (more: object) => ['agents/new', { model: 'main', ...more }] as const;
const form = (...fields: object[]) =>
  agent({ form: { fields: fields.map((own) => ({ name: 'a', question: 'A', ...own })) } });
const tool = (config: object) => ['tools/new', config] as const;
const endpoint = (own: object, name = 'get') =>
  tool({ kind: 'http', functions: { [name]: { description: 'Gets.', url: backend.url, ...own } } });
const database = { kind: 'sql', driver: 'postgres', host: '127.0.0.1', database: 'shop', user: 'reader' };
const query = (sql: string) => tool({ ...database, functions: { find: { description: 'Finds.', sql } } });

const refusals: [readonly [string, object], RegExp][] = [
  [['settings', { timezone: 'Moscow' }], /^Нужно название часового пояса, например Europe\/Moscow$/],
  [['settings', { phone_region: 'Russia' }], /^Нужны две заглавные/],
  [['settings', { idle_timeout: 'soon' }], /^Нужна длительность/],
  [['models/new', { ...model.config, max_retries: 11 }], /^Должно быть не больше 10$/],
  [['models/new', { ...model.config, max_retries: 1.5 }], /^Нужно целое число$/],
  [['hooks/new', { on: 'noon', url: backend.url }], /^Допустимые значения: /],
  [['settings', { hours: { office: ['9 to 5'] } }], /^Укажите дни, затем время/],
  [['hooks/new', { on: 'handoff', call: 'get_order', with: { id: '1', x: '1' } }], /^У функции get_order нет такого/],
  [['trunks/new', { host: 'sip:127.0.0.1' }], /^Нужно имя или адрес/],
  [['agents/new', {}], /^Нужно указать «model»$/],
  [agent({ model: 'mian' }), /^Не найдено: «mian»; может быть, «main»\?$/],
  [agent({ tools: ['calendar'] }), /^Инструмента «calendar» нет/],
  [agent({ promt: 'Hi' }), /^Неизвестный ключ «promt»; может быть, «prompt»\?$/],
  [agent({ handoffs: Array(101).fill({ to: 'shop', when: 'Always' }) }), /^Элементов .* не больше 100, а их 101$/],
  [agent({ greeting: 'Hi, {{ now' }), /нет закрывающих/],
  [agent({ greeting: 'Hi, {{ somebody }}' }), /^В {{ somebody }}: имя «somebody» здесь неизвестно; доступны: /],
  [form({ name: 'имя' }), /^Допустимы латиница/],
  [form({}, {}), /^Это имя уже занято/],
  [form({ type: 'enum' }), /^Перечислите/],
  [form({ type: 'integer', min: 2, max: 1 }), /^Не может быть меньше/],
  [form({}, { name: 'b', skip_if: 'a = 1' }), /пишите ==/i],
  [endpoint({ url: 'shop.example' }), /^(Неверный адрес|Адрес должен)/],
  [endpoint({ body: { a: 1 } }), /не бывает тела/],
  [endpoint({}, 'заказ'), /^Модели не примут имя «заказ»/],
  [tool({ ...database, host: 'db:5432' }), /^Нужно только имя/],
  [query('SELECT @id'), /^Параметр @id не объявлен/],
  [query('SELECT 1; SELECT 2'), /^Допустим один запрос/],
  [['hooks/new', { on: 'handoff', url: backend.url, secret: 'short' }], /^Нужно whsec_/],
];

test('the commonest refusals of a save have Russian words', async () => {
  const missed: string[] = [];
  for (const [[path, config], russian] of refusals) {
    const reply = await server.request('PUT', `/v1/admin/${path}`, config);
    const message = toRussian(reply.body.error?.message ?? `${path} was saved`);
    if (!russian.test(message)) missed.push(message);
  }
  assert.deepEqual(missed, []);
});

test("a failed trial is told in Russian, around the other side's own words", async () => {
  const trial = async (path: string, body: object) =>
    toRussian((await server.ok('POST', `/v1/admin/${path}/test`, body)).error.message);
  model.script(fails(401, 'Incorrect key'));
  assert.match(await trial('models/main', {}), /Incorrect key; проверьте ключ API$/);
  assert.match(await trial('tools/orders', { function: 'get_order' }), /^\/id: нужно указать «id»/);
});
