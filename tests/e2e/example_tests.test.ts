// The examples' own dialog tests need a real model. Here it is checked that each can run, and fails when nothing is done.
import assert from 'node:assert/strict';
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { beseda, root } from './support/cli.ts';
import { startModel } from './support/model.ts';

const model = await startModel();
const names = 'DB_PASSWORD BITRIX24_WEBHOOK_CODE AMOCRM_TOKEN'.split(' ');
const env = {
  OPENAI_BASE_URL: model.config.base_url,
  ...Object.fromEntries(names.map((name) => [name, 'unused-here'])),
};

for (const name of readdirSync(join(root, 'examples')).filter((example) =>
  existsSync(join(root, 'examples', example, 'tests')),
))
  test(`the tests of examples/${name} are sound`, async () => {
    const { stdout, stderr } = await beseda(['test', join(root, 'examples', name)], { env });
    const [, count] = /^0 passed, (\d+) failed$/m.exec(stdout) ?? assert.fail(stdout + stderr);
    assert.equal(stdout.match(/^ {4}user: /gm)?.length, Number(count), stdout);
  });
