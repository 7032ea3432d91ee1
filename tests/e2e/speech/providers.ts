// Mocks of SpeechKit, Deepgram and Vosk, from their makers' references. Each refuses what its original refuses.
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { createServer as createSecureServer } from 'node:https';
import type { AddressInfo } from 'node:net';
import { type WebSocket, WebSocketServer } from 'ws';
import { durationMs, tone } from '../support/audio.ts';
import { type Certificate, startBackend } from '../support/backend.ts';
import { onCleanup } from '../support/cleanup.ts';

export const key = 'the-key-of-the-speech-service';

export async function startSpeechKit() {
  const refuse = (response: ServerResponse, status: number, error_message: string) =>
    response.writeHead(status).end(JSON.stringify({ error_code: 'BAD_REQUEST', error_message }));
  const backend = await startBackend(({ url, headers, body, bytes }, response) => {
    const { pathname, searchParams } = new URL(url, backend.url);
    const speaks = pathname === '/speech/v1/tts:synthesize';
    const fields = (mock.fields = Object.fromEntries(speaks ? new URLSearchParams(body) : searchParams));
    const rate = Number(fields.sampleRateHertz ?? 48000);
    if (!speaks && pathname !== '/speech/v1/stt:recognize') return refuse(response, 404, 'Not found');
    if (headers.authorization !== `Api-Key ${key}`) return refuse(response, 401, 'Unknown api key');
    if (!['ru-RU', 'en-US', 'kk-KZ', 'de-DE'].includes(fields.lang ?? 'ru-RU'))
      return refuse(response, 400, 'Unsupported language');
    if (fields.format !== 'lpcm' || ![8000, 16000, 48000].includes(rate)) return refuse(response, 400, 'Bad format');
    if (!speaks) {
      mock.audio = bytes;
      const isShort = bytes.length <= 1 << 20 && durationMs(bytes, rate) <= 30_000;
      return isShort ? { result: 'где мой заказ' } : refuse(response, 400, 'audio should be less than 1 mb and 30s');
    }
    if (headers['content-type'] !== 'application/x-www-form-urlencoded' || !fields.text || bytes.length > 15_000)
      return refuse(response, 400, 'Bad text');
    return response.setHeader('content-type', 'audio/x-pcm').end(tone(500, rate));
  });
  const mock = {
    config: { api: 'speechkit', base_url: `${backend.url}/speech/v1`, api_key: key },
    fields: {} as Record<string, string>,
    audio: Buffer.of() as Buffer,
  };
  return mock;
}

interface Protocol {
  refusal?(request: IncomingMessage, query: Record<string, string>): [number, string] | undefined;
  onAudio(socket: WebSocket, isFirst: boolean): void;
  onText(socket: WebSocket, text: string): void;
}

async function startStream(config: { api: string; path: string }, protocol: Protocol, certificate?: Certificate) {
  const server = certificate ? createSecureServer(certificate) : createServer();
  const sockets = new WebSocketServer({ noServer: true });
  server.on('upgrade', (request: IncomingMessage, connection, head) => {
    const query = Object.fromEntries(new URL(request.url!, 'ws://any').searchParams);
    const [status, err_msg] = protocol.refusal?.(request, query) ?? [mock.refusals.shift(), 'Not now'];
    const body = JSON.stringify({ err_code: 'REFUSED', err_msg });
    if (status) return void connection.end(`HTTP/1.1 ${status} No\r\nContent-Length: ${body.length}\r\n\r\n${body}`);
    Object.assign(mock, { query, audio: Buffer.of(), texts: [] });
    sockets.handleUpgrade(request, connection, head, (socket) => {
      socket.on('message', (data: Buffer, isBinary) => {
        if (isBinary) mock.audio = Buffer.concat([mock.audio, data]);
        else mock.texts.push(String(data));
        if (mock.misbehave) mock.misbehave(socket);
        else if (isBinary) protocol.onAudio(socket, mock.audio.length === data.length);
        else protocol.onText(socket, String(data));
      });
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onCleanup(() => {
    for (const socket of sockets.clients) socket.terminate();
    server.close();
  });
  const origin = `${certificate ? 'wss' : 'ws'}://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const mock = {
    config: { api: config.api, base_url: origin + config.path, api_key: key },
    openSockets: sockets.clients,
    /** Of the last stream. */
    query: {} as Record<string, string>,
    audio: Buffer.of() as Buffer,
    texts: [] as string[],
    /** The statuses with which the next handshakes are refused. */
    refusals: [] as number[],
    /** If set, answers every message in place of the protocol. */
    misbehave: undefined as ((socket: WebSocket) => unknown) | undefined,
  };
  return mock;
}

export function startDeepgram(certificate?: Certificate) {
  const send = (socket: WebSocket, transcript: string, is_final: boolean) =>
    socket.send(JSON.stringify({ type: 'Results', is_final, channel: { alternatives: [{ transcript }] } }));
  const protocol: Protocol = {
    refusal({ url, headers }, { language = 'en', encoding, sample_rate }) {
      if (!url!.startsWith('/v1/listen?')) return [404, 'Not found'];
      if (headers.authorization !== `Token ${key}`) return [401, 'Invalid credentials.'];
      if (!['en', 'en-US', 'en-GB', 'ru', 'multi'].includes(language))
        return [400, 'No such model/language/tier combination found.'];
      return encoding === 'linear16' && Number(sample_rate) ? undefined : [400, 'Invalid query string.'];
    },
    onAudio(socket, isFirst) {
      send(socket, isFirst ? 'Wear' : '', false);
      send(socket, isFirst ? 'Where is' : '', true);
    },
    onText(socket, text) {
      if (JSON.parse(text).type !== 'CloseStream') return socket.close(1008, 'DATA-0000');
      send(socket, 'my order?', true);
      socket.send(JSON.stringify({ type: 'Metadata', channels: 1 }));
      socket.close(1000);
    },
  };
  return startStream({ api: 'deepgram', path: '/v1' }, protocol, certificate);
}

export function startVosk() {
  const protocol: Protocol = {
    onAudio: (socket, isFirst) => socket.send(JSON.stringify(isFirst ? { text: 'где мой' } : { partial: 'за' })),
    onText(socket, text) {
      if (text.includes('config')) return;
      if (text !== '{"eof" : 1}') return socket.close(1011);
      socket.send('{\n  "text" : "заказ"\n}');
      socket.close(1000);
    },
  };
  return startStream({ api: 'vosk', path: '' }, protocol);
}
