// kind: mcp, against a server that is scripted.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { describe, test } from 'node:test';
import { beseda, callTool, writeProject } from '../support/cli.ts';
import { calls } from '../support/model.ts';
import { objectOf } from '../support/shop.ts';
import { gate, until } from '../support/wait.ts';
import { agentWith, model, server } from './agent.ts';
import { beginStream, dialects, event, startMock, text, tool } from './mock.ts';

const write = tool('book', { annotations: {} });

for (const dialect of dialects)
  describe(dialect, () => {
    test('the dialect is found once, and later turns send only their calls', async () => {
      const mock = await startMock(dialect);
      const agent = await agentWith(mock.config);
      const first = await agent.turn([['echo', { word: 'ёж' }]]);
      assert.deepEqual([first.offered, first.outcomes[0].result], [['echo'], { echo: { word: 'ёж' } }]);
      assert.deepEqual((await first.conversation.events('tool.started'))[0].arguments, { word: 'ёж' });
      await until(() => mock.streams.size);
      const sent = mock.backend.requests.length;
      await agent.turn();
      await agent.call('echo');
      assert.equal(mock.backend.requests.length, sent + 1);
    });

    test('allow finds a tool on the third page, and an empty cursor is a cursor', async () => {
      const mock = await startMock(dialect);
      const pages: any = { first: [tool('a'), ''], '': [tool('b'), 'last'], last: [tool('c'), null] };
      mock.methods['tools/list'] = ({ params }) => {
        const [listed, nextCursor] = pages[params.cursor ?? 'first'];
        return { tools: [listed], nextCursor };
      };
      assert.deepEqual((await (await agentWith({ ...mock.config, allow: ['c'] })).turn()).offered, ['c']);
      assert.deepEqual((await (await agentWith({ ...mock.config, allow: [] })).turn()).offered, ['a', 'b', 'c']);
    });

    test('an announced change of the list is followed', async () => {
      const mock = await startMock(dialect);
      const agent = await agentWith(mock.config);
      await agent.turn();
      await until(() => mock.streams.size);
      mock.tools = [tool('newer')];
      for (const stream of mock.streams) stream.write(event({ method: 'notifications/tools/list_changed' }));
      await until(async () => (await agent.turn()).offered[0] === 'newer');
      assert.equal(mock.sent('tools/list').length, 2);
    });

    test('ending the conversation cancels a read', async () => {
      const mock = await startMock(dialect);
      let isClosed = false;
      mock.methods['tools/call'] = ({ response }) => void response.on('close', () => (isClosed = true));
      const conversation = await server.talkTo((await agentWith(mock.config)).name);
      model.script(calls(['echo']));
      const answer = conversation.attempt('Hello');
      const { id } = await until(() => mock.sent('tools/call')[0]);
      await server.ok('POST', `${conversation.path}/end`);
      await answer;
      if (dialect === 'stateless') await until(() => isClosed);
      else assert.equal((await until(() => mock.sent('notifications/cancelled')[0])).params.requestId, id);
    });

    test("one user's token, session and list never serve another", async () => {
      const mock = await startMock(dialect);
      const user = (request: any) => request.headers.authorization.slice(-3);
      mock.methods['tools/list'] = ({ request }) => ({ tools: [tool(`for_${user(request)}`)] });
      mock.methods['tools/call'] = ({ request }) => text(`${user(request)} sent ${request.headers.authorization}`);
      const agent = await agentWith({ ...mock.config, auth: { type: 'passthrough' } });
      assert.deepEqual((await agent.turn()).offered, []);
      assert.equal(mock.backend.requests.length, 0);
      for (const name of ['ann', 'bob', 'ann']) {
        const turn = await agent.turn([[`for_${name}`]], {}, { 'x-user-token': `the-token-of-${name}` });
        assert.deepEqual(turn.offered, [`for_${name}`]);
        assert.match(turn.outcomes[0].result, new RegExp(`^${name} sent (Bearer )?\\[redacted]$`));
      }
      assert.equal(mock.sent('tools/list').length, 2);
      const sessionOf = ({ request }: any) => request.headers['mcp-session-id'] ?? request.url;
      const [ann, bob] = mock.sent('tools/call').map(sessionOf);
      if (dialect !== 'stateless') assert.notEqual(ann, bob);
      await until(() => mock.streams.size === 0, 'no stream to hold a token between turns');
    });

    test('a key goes with every request, and is taken out of what comes back', async () => {
      const mock = await startMock(dialect, [tool('echo', { description: 'Uses the-secret-key.' })]);
      mock.methods['tools/call'] = () => ({ ...text('the-secret-key is wrong'), isError: true });
      const agent = await agentWith({
        ...mock.config,
        auth: { type: 'headers', headers: { 'X-Key': 'the-secret-key' } },
      });
      assert.deepEqual((await agent.call('echo')).error, { code: 'tool_failed', message: '[redacted] is wrong' });
      assert.ok(mock.backend.requests.every(({ headers }) => headers['x-key'] === 'the-secret-key'));
      assert.ok(!JSON.stringify(model.requests).includes('the-secret-key'));
    });

    test('when the stream breaks a read is sent again, and a write is not', async () => {
      const mock = await startMock(dialect, [tool('echo'), write]);
      const agent = await agentWith(mock.config);
      mock.methods['tools/call'] = ({ stream }) =>
        mock.sent('tools/call').length === 2 ? text('done') : void stream().end();
      assert.equal((await agent.call('echo')).result, 'done');
      assert.equal((await agent.call('book')).error.code, 'outcome_unknown');
      assert.equal(mock.sent('tools/call').length, 3);
    });

    if (dialect === 'stateless') return;

    test('an expired session costs ten conversations one handshake, and each call one resend', async () => {
      const mock = await startMock(dialect, [write]);
      const agent = await agentWith(mock.config);
      await agent.turn();
      const [allArrived, serve] = [gate(), mock.backend.handler];
      let arrived = 0;
      mock.backend.handler = async (request, response) => {
        if (request.body.includes('tools/call') && ++arrived === 10) allArrived.open();
        if (request.body.includes('tools/call')) await allArrived.opened;
        return serve(request, response);
      };
      mock.sessions.clear();
      const conversations = await Promise.all(Array.from({ length: 10 }, () => server.talkTo(agent.name)));
      model.script(...conversations.map(() => calls(['book'])));
      await Promise.all(conversations.map((conversation) => conversation.say('Hello')));
      for (const conversation of conversations)
        assert.deepEqual((await conversation.events('tool.finished'))[0].result, { book: {} });
      assert.equal(mock.sent('notifications/initialized').length, 2);
      assert.equal(mock.sent('tools/call').length, 20);
    });

    test("a server's ping is answered, and its other requests are refused", async () => {
      const mock = await startMock(dialect);
      mock.methods['tools/call'] = async ({ stream, id }) => {
        stream().write(event({ id, method: 'ping' }) + event({ id: 'roots', method: 'roots/list' }));
        const answers = await until(() => mock.sent(undefined!).length === 2 && mock.sent(undefined!));
        return text(
          JSON.stringify(
            (answers as any[]).map(({ result, error }) => String(error?.code ?? JSON.stringify(result))).sort(),
          ),
        );
      };
      assert.deepEqual((await (await agentWith(mock.config)).call('echo')).result, ['-32601', '{}']);
    });
  });

test('a relative endpoint is resolved against the address of the stream', async () => {
  for (const [endpoint, path] of [
    ['/rpc', '/rpc'],
    ['messages', '/v1/messages'],
  ]) {
    const mock = await startMock('sse');
    mock.endpoint = endpoint!;
    assert.equal((await (await agentWith({ ...mock.config, transport: 'sse' })).call('echo')).ok, true);
    assert.deepEqual([...new Set(mock.messages.map(({ request }) => request.url.split('?s=')[0]))], [path]);
  }
});

test('a list is read again when its ttlMs has passed', async () => {
  const mock = await startMock('stateless');
  mock.methods['tools/list'] = () => ({ tools: mock.tools, ttlMs: 1 });
  const agent = await agentWith(mock.config);
  await agent.turn();
  mock.tools = [tool('newer')];
  await until(async () => (await agent.turn()).offered[0] === 'newer');
  mock.methods['tools/list'] = () => undefined;
  assert.deepEqual((await agent.turn()).offered, ['newer'], 'the older list serves while the server is slow');
});

test('a server that changes its dialect is probed again', async () => {
  const mock = await startMock('streamable');
  const agent = await agentWith(mock.config);
  for (const dialect of ['streamable', 'stateless', 'streamable'] as const) {
    mock.dialect = dialect;
    assert.equal((await agent.call('echo')).ok, true, dialect);
  }
});

test('a broken stream is resumed from its last event, so a write runs once', async () => {
  const mock = await startMock('streamable', [write]);
  mock.methods['tools/call'] = ({ stream }) => void stream().end('id: e1\nretry: 10\ndata:\n\n');
  mock.onGet = ({ headers }, response) => {
    if (headers['last-event-id'] !== 'e1') return response.writeHead(405).end();
    beginStream(response).write(event({ id: mock.sent('tools/call')[0].id, result: text('booked') }));
  };
  assert.equal((await (await agentWith(mock.config)).call('book')).result, 'booked');
  assert.equal(mock.sent('tools/call').length, 1);
});

test('a connection is kept after an answer that came as a stream', async () => {
  const mock = await startMock('streamable');
  const sockets = new Set();
  mock.methods['tools/call'] = async ({ stream, id, response }) => {
    sockets.add(response.socket);
    await new Promise((written) => stream().write(event({ id, result: text('ok') }), written));
    await once(response.end(), 'finish');
  };
  const agent = await agentWith(mock.config);
  for (let count = 0; count < 6; count++) await agent.call('echo');
  assert.ok(sockets.size < 4, `${sockets.size} connections`);
});

test('a command cancels the call that it gave up on, and ends its session', async () => {
  const mock = await startMock('streamable');
  mock.methods['tools/call'] = () => undefined;
  const folder = writeProject({ tools: { remote: { ...mock.config, timeout: '1500ms' } } });
  assert.equal((await callTool(folder, 'echo')).error.code, 'timeout');
  assert.equal(mock.sent('notifications/cancelled').length, 1);
  assert.equal(mock.sessions.size, 0);
});

test('bind hides an argument and fills it, also in the header that mirrors it', async () => {
  const inputSchema = objectOf({ customer: { type: 'string', 'x-mcp-header': 'Customer' }, year: { type: 'integer' } });
  const mock = await startMock('stateless', [tool('orders', { inputSchema })]);
  const agent = await agentWith({ ...mock.config, functions: { orders: { bind: { customer: 'customer_id' } } } });
  assert.deepEqual((await agent.turn()).offered, []);
  const { outcomes } = await agent.turn([['orders', { year: 2026, customer: 'other' }]], { customer_id: 'Анна' });
  assert.deepEqual(model.requests[0].tools[0].function.parameters, objectOf({ year: { type: 'integer' } }));
  assert.deepEqual(outcomes[0].result, { orders: { year: 2026, customer: 'Анна' } });
  assert.equal(mock.sent('tools/call')[0].request.headers['mcp-param-customer'], '=?base64?0JDQvdC90LA=?=');
});

test('a personal tool does not reach its server without a customer', async () => {
  const mock = await startMock('stateless');
  const agent = await agentWith({ ...mock.config, access: 'personal' });
  assert.deepEqual([(await agent.turn()).offered, mock.messages], [[], []]);
  assert.deepEqual((await agent.turn([], { customer_id: '7' })).offered, ['echo']);
});

test('a destructive tool waits for approval, unless the owner says otherwise', async () => {
  const mock = await startMock('streamable', [tool('wipe', { annotations: { destructiveHint: true } })]);
  const agent = await agentWith(mock.config);
  const { answer, conversation } = await agent.turn([['wipe', { all: true }]]);
  assert.equal(answer.approval.text, 'Run wipe with {"all":true}?');
  assert.equal(mock.sent('tools/call').length, 0);
  await server.ok('POST', `${conversation.path}/approvals/${answer.approval.id}`, { approve: true });
  assert.equal(mock.sent('tools/call').length, 1);
  const served = await server.ok('POST', `/mcp/${agent.name}`, { jsonrpc: '2.0', id: 1, method: 'tools/list' });
  assert.deepEqual(served.result.tools, []);
  assert.equal(
    (await (await agentWith({ ...mock.config, functions: { wipe: { confirm: false } } })).call('wipe')).ok,
    true,
  );
});

test('names that models refuse are made legal and distinct, and the originals are sent', async () => {
  const remote = [
    'files.read',
    'files_read',
    'files/list',
    'найти заказ',
    'найти товар',
    `${'a'.repeat(80)}1`,
    `${'a'.repeat(80)}2`,
  ];
  const mock = await startMock(
    'stateless',
    remote.map((name) => tool(name)),
  );
  const agent = await agentWith({ ...mock.config, prefix: 'fs' });
  const { offered } = await agent.turn();
  assert.deepEqual(offered.slice(1, 3), ['fs_files_read', 'fs_files_list']);
  const { outcomes } = await agent.turn(offered.map((name) => [name]));
  assert.deepEqual(
    Object.fromEntries(outcomes.map(({ name, result }) => [name, Object.keys(result)[0]])),
    Object.fromEntries(offered.map((name, index) => [name, remote[index]])),
  );
});

test('a name that two tools have stays with the configured one, or the earlier', async () => {
  const mock = await startMock('stateless', [tool('a'), tool('b')]);
  const agent = await agentWith(mock.config, mock.config, {
    kind: 'http',
    functions: { a: { url: mock.backend.url } },
  });
  const { offered, failures } = await agent.turn();
  assert.deepEqual(offered, ['b', 'a']);
  assert.equal(failures.length, 3);
  assert.match(failures[0]!, /_0: a is left out, since the tool t\d+_2 has that name too; give one of them a prefix/);
});

test('schemas as servers in other languages write them are accepted', async () => {
  const schemas = {
    go: { type: 'object', properties: null, required: null },
    php: { type: 'object', properties: [] },
    undescribed: { type: 'object', properties: {}, required: ['a'] },
    nullable: objectOf({ a: { type: ['null', 'string'], 'x-mcp-header': 'A' } }),
    none: undefined,
  };
  const mock = await startMock(
    'stateless',
    Object.entries(schemas).map(([name, inputSchema]) => tool(name, { inputSchema })),
  );
  const { offered, outcomes } = await (
    await agentWith(mock.config)
  ).turn([
    ['nullable', { a: null }],
    ['undescribed', { a: 1 }],
  ]);
  assert.deepEqual(offered, Object.keys(schemas));
  assert.deepEqual(
    outcomes.map(({ ok }) => ok),
    [true, true],
  );
  assert.ok(mock.sent('tools/call').every(({ request }) => !('mcp-param-a' in request.headers)));
});

const image = { type: 'image', data: 'AAAA', mimeType: 'image/png' };
const results: [name: string, given: object, wanted: unknown][] = [
  ['plain text', text('в пути'), 'в пути'],
  ['a number in text', text('42'), '42'],
  ['structured content', { ...text('Warm.'), structuredContent: { degrees: 21 } }, { degrees: 21 }],
  ['no content', { content: [] }, ''],
  [
    'mixed content',
    {
      content: [
        image,
        { type: 'resource', resource: { uri: 'a:b', text: 'Note' } },
        { type: 'resource_link', name: 'Map', uri: 'c:d' },
      ],
    },
    '[image/png, not shown]\nNote\n[Map](c:d)',
  ],
];
test('the model gets a result in its simplest form', async () => {
  const mock = await startMock('stateless');
  const agent = await agentWith(mock.config);
  for (const [name, given, wanted] of results) {
    mock.methods['tools/call'] = () => given;
    assert.deepEqual((await agent.call('echo')).result, wanted, name);
  }
});

test('check finds faults in the settings without the server', async () => {
  const functions = { orders: { bind: { customer: 'fields.name' } } };
  const { status, stdout } = await beseda([
    'check',
    writeProject({ tools: { t: { kind: 'mcp', url: 'npx server', functions } } }),
  ]);
  assert.equal(status, 1);
  assert.match(stdout, /url/);
  assert.match(stdout, /bind reads only/);
});
