// A company's API on loopback, which records what it is sent.
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer, type IncomingHttpHeaders, type RequestListener, type ServerResponse } from 'node:http';
import { createServer as createSecureServer } from 'node:https';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { onCleanup, temporaryFolder } from './cleanup.ts';

export interface Received {
  method: string;
  url: string;
  headers: IncomingHttpHeaders;
  body: string;
  bytes: Buffer;
}

/** What it returns, unless that is undefined, is sent as JSON. */
export type Handler = (request: Received, response: ServerResponse) => unknown;

export interface Certificate {
  key: string;
  cert: string;
}

export function selfSignedCertificate(altNames = 'IP:127.0.0.1,DNS:localhost'): Certificate {
  const [key, cert] = [join(temporaryFolder(), 'key.pem'), join(temporaryFolder(), 'cert.pem')];
  const request = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj /CN=localhost';
  const names = ['-addext', `subjectAltName=${altNames}`];
  execFileSync('openssl', [...request.split(' '), ...names, '-keyout', key, '-out', cert], { stdio: 'ignore' });
  return { key: readFileSync(key, 'utf8'), cert: readFileSync(cert, 'utf8') };
}

export async function startBackend(handler: Handler = () => ({}), certificate?: Certificate) {
  const backend = { url: '', handler, requests: [] as Received[], close };
  const listener: RequestListener = async (incoming, response) => {
    const bytes = await buffer(incoming).catch(() => Buffer.of());
    const request = {
      method: incoming.method!,
      url: incoming.url!,
      headers: incoming.headers,
      body: String(bytes),
      bytes,
    };
    backend.requests.push(request);
    const result = await backend.handler(request, response);
    if (result === undefined || result === response || typeof result === 'boolean') return;
    response.setHeader('content-type', 'application/json').end(JSON.stringify(result));
  };
  const server = certificate ? createSecureServer(certificate, listener) : createServer(listener);
  server.keepAliveTimeout = 60_000;
  function close() {
    server.close();
    server.closeAllConnections();
  }
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onCleanup(close);
  backend.url = `${certificate ? 'https' : 'http'}://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return backend;
}

export type Backend = Awaited<ReturnType<typeof startBackend>>;
