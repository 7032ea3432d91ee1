// The example shop with its real backend, driven by the README's own commands.
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { cpSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { promisify } from 'node:util';
import { onCleanup, temporaryFolder } from './support/cleanup.ts';
import { binary, launch, root, writeProject } from './support/cli.ts';
import { calls, says, startModel } from './support/model.ts';
import { startServer } from './support/server.ts';
import { until } from './support/wait.ts';

const shop = launch(['127.0.0.1:0'], {}, join(dirname(binary), 'example-shop'));
onCleanup(() => shop.child.kill());
const shopUrl = await until(() => /listening on (\S+)/.exec(shop.output.stdout)?.[1]);
const folder = temporaryFolder();
cpSync(join(root, 'examples/shop'), folder, { recursive: true });
writeProject(
  readFileSync(join(folder, 'beseda.yaml'), 'utf8').replaceAll('http://127.0.0.1:8090', shopUrl),
  {},
  folder,
);
const model = await startModel();
const server = await startServer({ folder, env: { OPENAI_BASE_URL: model.config.base_url } });

for (const readme of ['README.md', 'README.ru.md'])
  test(`the commands of ${readme} stream an answer that was made from the shop's data`, async () => {
    const commands = /```sh\n(.*?)```/s.exec(readFileSync(join(root, readme), 'utf8'))![1]!;
    mkdirSync(join(folder, 'data'), { recursive: true });
    writeFileSync(join(folder, 'data/owner.key'), server.key!);
    model.script(calls(['get_order', { order_id: '1042' }]), says('In Kazan.'));
    const { stdout } = await promisify(execFile)('sh', ['-ec', commands.replaceAll('127.0.0.1:8080', server.url)], {
      cwd: folder,
    });
    assert.match(stdout, /event: text.delta\ndata: {"text":"In Kazan."}.*event: turn.done/s);
    assert.deepEqual(model.results, [
      { item: 'electric kettle', status: 'shipped', location: 'the sorting centre in Kazan', arrives: 'in 2 days' },
    ]);
    assert.ok(!model.offered.includes('my_orders') && !model.offered.includes('cancel_order'));
  });

test('a customer sees and cancels only their own orders', async () => {
  const talk = await server.talkTo('shop', { customer_id: 'anna' });
  model.script(
    calls(['cancel_order', { order_id: '2001' }]),
    calls(['cancel_order', { order_id: '1043' }]),
    calls(['my_orders']),
  );
  for (const text of ['Cancel them', 'yes', 'yes']) await talk.say(text);
  assert.match(model.results[0].error.message, /HTTP 403/);
  assert.deepEqual(
    model.results[2].map(({ id, status }: any) => `${id} ${status}`),
    ['1042 shipped', '1043 cancelled'],
  );
});

test('a guest sees their orders only after the code from the SMS', async () => {
  const talk = (await server.talkTo('shop')).asGuest;
  model.script(calls(['send_code', { order_id: '2001' }]), calls(['check_code', { code: 'guess' }]));
  await talk.say('It is my order 2001');
  const code = await until(() => /SMS to boris: your code is (\d+)/.exec(shop.output.stdout)?.[1]);
  assert.ok(!model.offered.includes('my_orders') && !JSON.stringify(model.requests).includes('boris'));
  model.script(calls(['check_code', { code }]), calls(['my_orders']));
  await talk.say(code);
  assert.deepEqual(
    model.results.at(-1).map(({ id }: any) => id),
    ['2001'],
  );
});
