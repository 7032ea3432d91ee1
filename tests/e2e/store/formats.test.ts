// A store of each released format opens whole, in place and after a move to PostgreSQL.
import assert from 'node:assert/strict';
import { existsSync, readdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { test } from 'node:test';
import { temporaryFolder } from '../support/cleanup.ts';
import { beseda, writeProject } from '../support/cli.ts';
import { Server } from '../support/server.ts';
import { keptFixtures, unpackFixture, writeFixture } from './fixture.ts';
import { assertHoldsSample } from './sample.ts';
import { backUp, restore, startPostgres, storeEnv } from './support.ts';

const current = join(temporaryFolder(), 'the current format');
const [postgres] = await Promise.all([startPostgres(), writeFixture(current)]);
const kept = existsSync(keptFixtures) ? readdirSync(keptFixtures).map((name) => join(keptFixtures, name)) : [];

for (const fixture of [...kept, current])
  test(`${basename(fixture)} opens whole`, async () => {
    const server = new Server({ env: storeEnv('') });
    const sample = unpackFixture(fixture, server.data);
    const moved = await restore(await backUp('', server.data), postgres.newStore());
    for (const opened of [server, moved]) await assertHoldsSample(await opened.start(), sample);
  });

test('a project that 0.1.0 applied from another folder is still known', async () => {
  const data = temporaryFolder();
  unpackFixture(join(keptFixtures, 'beseda-0.1.0.tar.gz'), data);
  const main = { base_url: 'https://llm.example/v1', model: 'some-model' };
  const checkout = writeProject({ models: { main }, agents: { shop: { model: 'main' } } });
  const { stdout, stderr } = await beseda(['apply', checkout, '--force', '--data', data], { env: storeEnv('') });
  assert.match(stdout, /^deleted scenarios\/counter$/m, stderr);
});
