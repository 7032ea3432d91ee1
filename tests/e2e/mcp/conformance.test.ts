// The official conformance suite, in both directions. docs/mcp.md says why each scenario that is left out does not apply.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { type AddressInfo, connect, createServer } from 'node:net';
import { join } from 'node:path';
import { test } from 'node:test';
import { onCleanup, temporaryFolder } from '../support/cleanup.ts';
import { binary } from '../support/cli.ts';
import { ownerKey } from '../support/server.ts';
import { objectOf } from '../support/shop.ts';
import { agentWith, server } from './agent.ts';
import { event, startMock, text, tool } from './mock.ts';
import { type Check, here, node, runConformance } from './referees.ts';

const [current, older] = ['2026-07-28', '2025-11-25'];
const faults = (checks: Check[]) => checks.filter(({ status }) => status === 'FAILURE' || status === 'WARNING');
const passed = (checks: Check[]) => checks.filter(({ status }) => status === 'SUCCESS').length;

const clientScenarios = {
  [older]: ['initialize', 'tools_call', 'sse-retry', 'json-schema-2020-12-preservation'],
  [current]: [
    'tools_call',
    'request-metadata',
    'sep-2322-client-request-state',
    'http-standard-headers',
    'http-custom-headers',
    'http-invalid-tool-headers',
    'json-schema-ref-no-deref',
    'json-schema-2020-12-preservation',
  ],
};
for (const [version, names] of Object.entries(clientScenarios))
  for (const name of names)
    test(`client, ${version}: ${name}`, async (context) => {
      const { status, scenarios, log } = await runConformance(
        [
          'client',
          '--command',
          `${node} ${join(here, 'conformance_client.ts')}`,
          '--scenario',
          name,
          '--spec-version',
          version,
        ],
        { BESEDA_BINARY: binary, PROJECT_FOLDER: temporaryFolder() },
      );
      const checks = scenarios.get(name)!;
      assert.deepEqual(faults(checks), []);
      assert.ok(status === 0 && passed(checks), log);
      context.diagnostic(`${passed(checks)} checks passed`);
    });

// The suite wants tools with fixed names. They reach it as any would: from another server, through an agent.
const image = { type: 'image', data: 'iVBORw0KGgo=', mimeType: 'image/png' };
const resource = { type: 'resource', resource: { uri: 'test://note', mimeType: 'text/plain', text: 'A note.' } };
const results: Record<string, object> = {
  test_simple_text: text('Some text.'),
  test_image_content: { content: [image] },
  test_audio_content: { content: [{ type: 'audio', data: 'UklGRg==', mimeType: 'audio/wav' }] },
  test_embedded_resource: { content: [resource] },
  test_multiple_content_types: { content: [...text('Three kinds.').content, image, resource] },
  test_error_handling: { ...text('It failed.'), isError: true },
  test_tool_with_progress: text('Done.'),
  test_streaming_elicitation: text('Done.'),
  test_logging_tool: text('Done.'),
};
const richSchema = {
  $schema: 'https://json-schema.org/draft/2020-12/schema',
  type: 'object',
  $defs: { address: { $anchor: 'addressDef', type: 'object' } },
  properties: { address: { $ref: '#/$defs/address' }, phone: { type: 'string' }, email: { type: 'string' } },
  allOf: [{ anyOf: [{ required: ['phone'] }, { required: ['email'] }] }],
  if: { required: ['address'] },
  then: { required: ['phone'] },
  else: { required: ['email'] },
  additionalProperties: false,
};

async function startServed(): Promise<string> {
  const mock = await startMock('streamable', [
    ...Object.keys(results).map((name) => tool(name)),
    tool('json_schema_2020_12_tool', { inputSchema: richSchema }),
    tool('routed', { inputSchema: objectOf({ region: { type: 'string', 'x-mcp-header': 'Region' } }) }),
  ]);
  mock.methods['tools/call'] = ({ params, stream }) => {
    for (const progress of params._meta?.progressToken ? [0, 50, 100] : [])
      stream().write(event({ method: 'notifications/progress', params: { ...params._meta, progress, total: 100 } }));
    return results[params.name] ?? text('Done.');
  };
  const agent = await agentWith(mock.config);
  await agent.turn();

  // The suite sends no key. This adds one, and leaves every other byte as it is.
  const proxy = createServer((client) => {
    const upstream = connect(Number(new URL(server.url).port), '127.0.0.1');
    const withKey = (bytes: Buffer) =>
      bytes.toString('latin1').replace(/^\w+ \/mcp\/\S+ HTTP\/1.1\r\n/, `$&Authorization: Bearer ${ownerKey}\r\n`);
    client.on('data', (bytes) => upstream.write(withKey(bytes), 'latin1')).on('close', () => upstream.destroy());
    upstream.pipe(client);
    for (const socket of [client, upstream]) socket.on('error', () => client.destroy());
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  onCleanup(() => proxy.close());
  return `http://127.0.0.1:${(proxy.address() as AddressInfo).port}/mcp/${agent.name}`;
}

const otherFeatures =
  /^(prompts-|resources-|sep-2164|sep-2640|completion-|logging-|elicitation-|tasks-|input-required-|tools-call-(with-logging|sampling|elicitation))/;
const needSessions = ['server-session-lifecycle', 'server-sse-polling', 'server-sse-multiple-streams'];
// These two need a tool that depends on a capability of the client.
const untestable = ['sep-2575-server-rejects-undeclared-capability', 'sep-2575-missing-capability-http-400'];

for (const [version, count] of [
  [older, 12],
  [current, 15],
] as const)
  test(`server, ${version}`, async (context) => {
    const { scenarios } = await runConformance([
      'server',
      '--url',
      await startServed(),
      '--suite',
      'all',
      '--spec-version',
      version,
    ]);
    const applicable = [...scenarios].filter(
      ([name]) => !otherFeatures.test(name) && !(version === older && needSessions.includes(name)),
    );
    for (const [name, checks] of applicable)
      await context.test(name, (scenario) => {
        assert.deepEqual(
          faults(checks).filter(({ id }) => !untestable.includes(id)),
          [],
        );
        assert.ok(passed(checks));
        scenario.diagnostic(`${passed(checks)} checks passed`);
      });
    assert.equal(applicable.length, count);
  });
