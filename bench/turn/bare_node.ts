// The least that a hand-written server can do: node:http alone, with no validation and no storage.
import * as http from 'node:http';
import * as https from 'node:https';
import { text as readText } from 'node:stream/consumers';
import { modelUrl, servePeer, toolUrl } from './peer.ts';
import { prompt, tools } from './workload.ts';

interface Call {
  id: string;
  type: 'function';
  function: { name: string; arguments: string };
}

interface Delta {
  content?: string;
  tool_calls?: (Call & { index: number })[];
}

const pool = { keepAlive: true, maxFreeSockets: 4096 };
const agents = { http: new http.Agent(pool), https: new https.Agent(pool) };
const declarations = tools.map((tool) => ({ type: 'function', function: tool }));

function post(url: string, body: string): Promise<http.IncomingMessage> {
  const [client, agent] = url.startsWith('https') ? [https, agents.https] : [http, agents.http];
  const options = { method: 'POST', agent, headers: { 'content-type': 'application/json' } };
  return new Promise((resolve, reject) => client.request(url, options, resolve).on('error', reject).end(body));
}

async function askModel(messages: object[], send: (text: string) => void): Promise<Call[]> {
  const reply = await post(
    `${modelUrl}/chat/completions`,
    JSON.stringify({ model: 'mock', stream: true, messages, tools: declarations }),
  );
  const calls: Call[] = [];
  let pending = '';
  reply.setEncoding('utf8').on('data', (text: string) => {
    const events = (pending + text).split('\n\n');
    pending = events.pop() ?? '';
    for (const event of events) {
      const delta: Delta = event === 'data: [DONE]' ? {} : JSON.parse(event.slice(6)).choices[0].delta;
      if (delta.content) send(delta.content);
      for (const { index, ...piece } of delta.tool_calls ?? []) {
        const call = calls[index];
        if (call) call.function.arguments += piece.function.arguments;
        else calls[index] = piece;
      }
    }
  });
  return new Promise((resolve) => reply.on('end', () => resolve(calls)));
}

servePeer(async (history, send) => {
  const messages: object[] = [
    { role: 'system', content: prompt },
    ...history.map(({ role, text }) => ({ role, content: text })),
  ];
  for (let calls: Call[]; (calls = await askModel(messages, send)).length;) {
    messages.push({ role: 'assistant', tool_calls: calls });
    for (const call of calls) {
      const content = await readText(await post(`${toolUrl}/tools/${call.function.name}`, call.function.arguments));
      messages.push({ role: 'tool', tool_call_id: call.id, content });
    }
  }
});
