// The model and the tool. It writes HTTP by hand, so that it leaves the two cores to the contestants.
import { readFileSync } from 'node:fs';
import { type AddressInfo, createServer, type Socket } from 'node:net';
import { createServer as createSecureServer } from 'node:tls';
import { answerChunk, chunkCount, chunkIntervalMs, history, toolReply, tools } from './workload.ts';

interface Stream {
  socket: Socket;
  receipt: string;
  sent: number;
  startedAt: number;
}

const streams = new Set<Stream>();
const streamHead = 'HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\nTransfer-Encoding: chunked\r\n\r\n';
const frame = (text: string): string => `${text.length.toString(16)}\r\n${text}\r\n`;

function event(delta: object, finishReason: string | null = null): string {
  const choices = [{ index: 0, delta, logprobs: null, finish_reason: finishReason }];
  const chunk = {
    id: 'chatcmpl-0123456789abcdef',
    object: 'chat.completion.chunk',
    created: 1800000000,
    model: 'mock',
    choices,
  };
  return frame(`data: ${JSON.stringify(chunk)}\n\n`);
}

const ending = (reason: string): string => `${event({}, reason)}${frame('data: [DONE]\n\n')}0\r\n\r\n`;
const laterChunks = Array.from({ length: chunkCount }, (_, index) => event({ content: answerChunk('', index) }));

// Each stream keeps its own phase. One that has fallen behind gets what is due, as a real model's would.
setInterval(() => {
  const now = performance.now();
  for (const stream of streams) {
    let text = '';
    for (; stream.sent < chunkCount && now >= stream.startedAt + (stream.sent + 1) * chunkIntervalMs; stream.sent++)
      text += stream.sent ? laterChunks[stream.sent] : event({ role: 'assistant', content: stream.receipt });
    if (stream.sent === chunkCount && streams.delete(stream)) text += ending('stop');
    if (text) stream.socket.write(text, 'latin1');
  }
}, 1);

function answer(socket: Socket, path: string, body: string): void {
  const orderId = /order-\d+/.exec(body)?.[0] ?? '';
  const receipt = /receipt-order-\d+/.exec(body)?.[0];
  const isWhole = tools.every(({ name }) => body.includes(name)) && history.every(({ text }) => body.includes(text));
  if (path.startsWith('/tools/')) {
    const reply = toolReply(orderId);
    socket.write(
      `HTTP/1.1 200 OK\r\nContent-Type: application/json\r\nContent-Length: ${reply.length}\r\n\r\n${reply}`,
    );
  } else if (!isWhole) {
    socket.write('HTTP/1.1 400 Bad Request\r\nContent-Length: 0\r\n\r\n');
  } else if (receipt) {
    socket.write(streamHead);
    streams.add({ socket, receipt, sent: 0, startedAt: performance.now() });
  } else {
    const start = {
      index: 0,
      id: `call_${orderId}`,
      type: 'function',
      function: { name: 'order_action_3', arguments: '' },
    };
    const rest = { index: 0, function: { arguments: JSON.stringify({ order_id: orderId, detailed: true }) } };
    socket.write(
      streamHead +
        event({ role: 'assistant', tool_calls: [start] }) +
        event({ tool_calls: [rest] }) +
        ending('tool_calls'),
    );
  }
}

function serve(socket: Socket): void {
  let received = '';
  socket.setNoDelay().setEncoding('latin1');
  socket.on('error', () => {});
  socket.on('data', (text: string) => {
    const bodyStart = (received += text).indexOf('\r\n\r\n') + 4;
    const length = Number(/content-length: (\d+)/i.exec(received)?.[1]);
    if (bodyStart < 4 || received.length < bodyStart + length) return;
    answer(socket, received.split(' ', 2)[1] ?? '', received.slice(bodyStart));
    received = '';
  });
}

const [key, cert] = process.argv.slice(2).map((path) => readFileSync(path));
const server = key ? createSecureServer({ key, cert }, serve) : createServer(serve);
server.listen({ host: '127.0.0.1', port: 0, backlog: 4096 }, () =>
  console.log(`listening on ${key ? 'https' : 'http'}://127.0.0.1:${(server.address() as AddressInfo).port}`),
);
