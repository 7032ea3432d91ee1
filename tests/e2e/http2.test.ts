// A model that offers HTTP/2 over TLS, as the hosted ones do.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import type { ServerResponse } from 'node:http';
import { createSecureServer } from 'node:http2';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { test } from 'node:test';
import { selfSignedCertificate } from './support/backend.ts';
import { onCleanup } from './support/cleanup.ts';
import { endStream, sendDelta } from './support/model.ts';
import { startServer } from './support/server.ts';
import { gate, until } from './support/wait.ts';

test('of 40 streams at once, the cancelled ones stop at the model, and the others keep their own text', async () => {
  const [count, certificate, cancelled] = [40, selfSignedCertificate(), gate()];
  let [begun, closed] = [0, 0];
  const mock = createSecureServer({ ...certificate, allowHTTP1: true }, async (request, reply) => {
    const response = reply.on('close', () => closed++) as unknown as ServerResponse;
    const { content } = JSON.parse(await text(request)).messages.at(-1);
    sendDelta(response, { content });
    begun++;
    await cancelled.opened;
    sendDelta(response, { content });
    endStream(response);
  });
  await once(mock.listen(0, '127.0.0.1'), 'listening');
  onCleanup(() => mock.close());
  const base_url = `https://127.0.0.1:${(mock.address() as AddressInfo).port}/v1`;
  const server = await startServer({
    project: {
      models: { main: { base_url, model: 'scripted', ca_file: 'ca.pem' } },
      agents: { echo: { model: 'main' } },
    },
    files: { 'ca.pem': certificate.cert },
  });

  const talks = await Promise.all(Array.from({ length: count }, () => server.talkTo('echo')));
  const answers = talks.map((talk, index) => talk.attempt(`<${index}>`));
  await until(() => begun === count);
  await Promise.all(talks.slice(count / 2).map(({ path }) => server.ok('POST', `${path}/end`, {})));
  await until(() => closed === count / 2, 'the model to see the cancelled streams close').finally(cancelled.open);
  for (const [index, { body }] of (await Promise.all(answers)).slice(0, count / 2).entries())
    assert.equal(body.messages[0].text, `<${index}><${index}>`);
});
