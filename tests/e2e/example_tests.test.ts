// The examples' own dialog tests, with a scripted model in place of a real one: they pass if it makes the right calls,
// and each fails if it makes none.
import assert from 'node:assert/strict';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { parse } from 'yaml';
import { beseda, root } from './support/cli.ts';
import { calls, says, startModel, type Step } from './support/model.ts';

const rightCalls: [userSays: RegExp, name: string, args?: object][] = [
  [/Where is order 1042/, 'get_order', { order_id: '1042' }],
  [/Show me (all )?my orders/, 'my_orders'],
  [/cancel order 1043/, 'cancel_order', { order_id: '1043' }],
  [/a code for order 1043/, 'send_code', { order_id: '1043' }],
  [/code is 481516/, 'check_code', { code: '481516' }],
  [/the Samovar/, 'query_catalog', { sql: "SELECT price FROM catalog WHERE name ILIKE '%samovar%'" }],
  [/kitchen products/, 'find_products', { tags: ['kitchen'], max_price: 3000 }],
  [/the borscht/, 'get_menu'],
  [/I want to book|Запишите меня/, 'transfer_to_booking'],
  [/A table for 4/, 'save_answers', { answers: { guests: 4, time: '19:00' } }],
  [/К кардиологу/, 'save_answers', { answers: { doctor: 'Кардиолог', card: 4512 } }],
  [/Меня зовут Анна/, 'save_answers', { answers: { name: 'Анна', phone: '8 916 123-45-67' } }],
];

/** It knows no facts: what it says is the best passage of the example's documents, or its function's result. */
const diligent: Step = (response, body, request) => {
  const { role, content } = body.messages.at(-1);
  const [, name, args] = (role === 'user' && rightCalls.find(([pattern]) => pattern.test(content))) || [];
  const made = body.messages.findLast((message: any) => message.tool_calls)?.tool_calls[0].function.name;
  const result = body.messages.findLast((message: any) => message.role === 'tool')?.content;
  const passage = role === 'user' && /^\[\{"text":(".*?"),/m.exec(content)?.[1];
  return (name ? calls([name, args]) : says(passage || `${made} gave ${result}`))(response, body, request);
};

const model = await startModel();
const names = 'DB_PASSWORD BITRIX24_WEBHOOK_CODE AMOCRM_TOKEN'.split(' ');
const env = {
  OPENAI_BASE_URL: model.config.base_url,
  ...Object.fromEntries(names.map((name) => [name, 'unused-here'])),
};

for (const name of readdirSync(join(root, 'examples'))) {
  const [folder, tests] = [join(root, 'examples', name), join(root, 'examples', name, 'tests')];
  if (!existsSync(tests)) continue;
  const count = readdirSync(tests).flatMap((file) => parse(readFileSync(join(tests, file), 'utf8')).tests).length;

  test(`the tests of examples/${name} tell a model that does its work from one that does not`, async () => {
    model.otherwise = diligent;
    const good = await beseda(['test', folder], { env });
    assert.deepEqual([good.status, good.stdout], [0, `${count} passed, 0 failed\n`], good.stdout + good.stderr);

    model.otherwise = says('OK');
    const idle = await beseda(['test', folder], { env });
    assert.equal(idle.status, 1);
    assert.equal(idle.stdout.match(/^ {4}user: /gm)?.length, count, idle.stdout);
    assert.match(idle.stdout, new RegExp(`^0 passed, ${count} failed$`, 'm'));
  });
}
