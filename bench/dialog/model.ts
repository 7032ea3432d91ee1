// One scripted model for every contestant. A user's message is JSON, which it passes to whichever function is offered.
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';

interface Request {
  messages: { role: string; content: string | null }[];
  tools?: { function: { name: string } }[];
}

export const fields = [
  { name: 'date', type: 'date', answer: '2099-01-31' },
  { name: 'time', type: 'time', answer: '19:30' },
  { name: 'guests', type: 'integer', answer: 4 },
  { name: 'name', type: 'string', answer: 'Anna' },
  { name: 'email', type: 'email', answer: 'anna@example.com' },
  { name: 'phone', type: 'phone', answer: '+79161234567' },
];

export const seen = { calls: 0, messages: 0 };

function call(name: string, values: object): object {
  const called = { name, arguments: JSON.stringify(values) };
  return { tool_calls: [{ index: 0, id: `call_${seen.calls}`, type: 'function', function: called }] };
}

function answer({ messages, tools }: Request): object {
  const last = messages.at(-1);
  const offered = tools?.[0]?.function.name;
  if (!offered) return { content: `You said: ${last?.content}` };
  if (last?.role !== 'user') return { content: `Your ${offered.replace('record_', '')}?` };
  const answers = JSON.parse(last.content ?? '') as Record<string, unknown>;
  if (offered !== 'save_answers') return call(offered, { value: Object.values(answers)[0] });
  const next = fields[fields.findIndex(({ name }) => name in answers) + 1]?.name;
  return call(offered, { answers, next_field: next, reply: next && `Your ${next}?` });
}

const server = createServer((request, response) => {
  void json(request).then((body) => {
    seen.calls++;
    seen.messages += (body as Request).messages.length;
    const event = (delta: object, finish_reason: string | null): string =>
      `data: ${JSON.stringify({ id: 'chat', model: 'scripted', choices: [{ index: 0, delta, finish_reason }] })}\n\n`;
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    response.end(`${event(answer(body as Request), null)}${event({}, 'stop')}data: [DONE]\n\n`);
  });
});
await once(server.listen(0, '127.0.0.1').unref(), 'listening');
export const modelUrl = `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`;
