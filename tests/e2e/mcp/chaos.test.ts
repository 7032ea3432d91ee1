// Servers that fail at random, under concurrent calls and edits of the tool. The sanitizers judge the rest.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { sleep } from '../support/wait.ts';
import { agentWith, server } from './agent.ts';
import { beginStream, dialects, event, startMock, text, tool } from './mock.ts';

let seed = Number(process.env.SEED ?? 1);
const random = (below: number) => (seed = (seed * 48271) % 2147483647) % below;

for (const dialect of dialects)
  for (const auth of [{ type: 'none' }, { type: 'passthrough' }])
    test(`${dialect}, auth ${auth.type}: each call gets its own answer or an error, and no write runs twice`, async () => {
      const mock = await startMock(dialect, [tool('read'), tool('write', { annotations: {} })]);
      const written: number[] = [];
      mock.methods['tools/call'] = async ({ params, stream }) => {
        if (params.name === 'write') written.push(params.arguments.n);
        await sleep(random(3));
        if (random(10)) return text(String(params.arguments.n));
        stream().write(
          ['data: {\n\n', 'id: 1\ndata:\n\n', event({ method: 'notifications/tools/list_changed' })][random(3)]!,
        );
        stream().destroy();
      };
      const serve = mock.backend.handler;
      mock.backend.handler = (request, response) => {
        const mishaps = [
          () => response.destroy(),
          () => response.writeHead([400, 404, 500][random(3)]!).end(),
          () => beginStream(response),
          () => (mock.sessions.clear(), serve(request, response)),
          () => (mock.streams.forEach((stream) => stream.destroy()), serve(request, response)),
        ];
        return random(12) ? serve(request, response) : mishaps[random(mishaps.length)]!();
      };
      const config = { ...mock.config, auth, timeout: '150ms' };
      const agent = await agentWith(config);

      let [next, answered] = [0, 0];
      async function client() {
        for (let n; (n = next++) < 150 || (!answered && n < 3000);) {
          if (!random(30))
            await server.request('PUT', `/v1/admin/tools/${agent.tools[0]}`, { ...config, title: `v${n}` });
          const params = { name: random(2) ? 'read' : 'write', arguments: { n } };
          const { result } = await server.ok(
            'POST',
            `/mcp/${agent.name}`,
            { jsonrpc: '2.0', id: n, method: 'tools/call', params },
            { 'x-user-token': `user-token-${random(3)}` },
          );
          if (!result || result.isError) continue;
          assert.equal(result.content[0].text, String(n));
          answered++;
        }
      }
      await Promise.all(Array.from({ length: 8 }, client));
      assert.ok(answered);
      assert.equal(new Set(written).size, written.length);
    });
