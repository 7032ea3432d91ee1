// A short run of the referee; bench/openapi/referee.ts runs it on every published document.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { askerOf } from '../../../bench/openapi/owner.ts';
import { judge } from '../../../bench/openapi/prism.ts';
import { ownerKey, startServer } from '../support/server.ts';
import { needsData } from './support.ts';

for (const [file, operations] of [
  ['ory-hydra.yaml', 50],
  ['alertmanager.yaml', 9],
] as const)
  test(`Prism accepts every request to ${file}`, needsData, async () => {
    const verdicts = await judge(askerOf((await startServer()).url, ownerKey), file);
    assert.deepEqual(verdicts, { accepted: 2 * operations, refused: [], untried: [] });
  });
