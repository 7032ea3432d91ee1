// What the mock messengers share: users who write, updates that wait or are pushed, and what the bot has sent.
import assert from 'node:assert/strict';
import type { ServerResponse } from 'node:http';
import { type Backend, type Received, startBackend } from '../../support/backend.ts';
import { sleep, until } from '../../support/wait.ts';

export interface File {
  name: string;
  bytes: Buffer;
}

export interface Sent {
  chat: string;
  text: string;
  buttons: { text: string; data?: string }[];
  file?: File;
  /** The platform's own fields. */
  raw: any;
}

/** `lost` delivers the message and drops the connection; `hang` delivers it and never answers. */
export type Trouble = 'busy' | 'blocked' | 'lost' | 'hang';

export async function readForm(request: Received): Promise<Record<string, any>> {
  const type = request.headers['content-type'] ?? '';
  if (type.includes('json')) return JSON.parse(request.body);
  if (!type) return {};
  const fields: Record<string, any> = {};
  for (const [name, value] of await new Response(new Uint8Array(request.bytes), {
    headers: { 'content-type': type },
  }).formData())
    fields[name] =
      typeof value === 'string' ? value : { name: value.name, bytes: Buffer.from(await value.arrayBuffer()) };
  return fields;
}

export function reply(response: ServerResponse, status: number, body: object): void {
  response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
}

export abstract class Platform<Update = any> {
  abstract readonly kind: string;
  backend!: Backend;
  token = '1234567:secret-token-of-the-bot';
  isRevoked = false;
  sent: Sent[] = [];
  typingCount = 0;
  /** One for each of the next messages that the bot sends. */
  troubles: Trouble[] = [];
  webhook?: { url: string; secret: string };
  /** A webhook's address as the mock reaches it. */
  reach = (url: string) => url;
  openPolls = 0;
  /** How long ago the next messages were written. */
  delayMs = 0;
  protected updates: Update[] = [];
  protected files: File[] = [];
  private wakers = new Set<() => void>();
  private pushing: Promise<unknown> = Promise.resolve();

  get config(): object {
    return { kind: this.kind, token: this.token, base_url: this.backend.url };
  }

  async listen(): Promise<this> {
    this.backend = await startBackend(async (request, response) => {
      const url = new URL(request.url, this.backend.url);
      const stored = /^\/cdn\/(\d+)$/.exec(url.pathname);
      if (stored) response.end(this.files[Number(stored[1])]!.bytes);
      else
        return this.handle(
          url,
          { ...Object.fromEntries(url.searchParams), ...(await readForm(request)) },
          response,
          request,
        );
    });
    return this;
  }

  protected abstract handle(url: URL, fields: any, response: ServerResponse, request: Received): unknown;
  protected abstract refuse(response: ServerResponse, trouble: 'busy' | 'blocked'): void;
  abstract post(update: Update, secret?: string): Promise<Response>;
  abstract say(user: number, text: string): Update;
  abstract open(user: number, payload: string): Update;
  abstract edit(user: number, text: string): Update;
  abstract press(user: number, data: string): Update;
  abstract sendFile(user: number, file: File, caption: string): Update;
  abstract sayInGroup(user: number, text: string): Update;

  /** Also for sending one again. */
  push(update: Update): Update {
    if (this.webhook) this.pushing = this.pushing.then(() => this.postUntilTaken(update));
    else this.updates.push(update);
    for (const wake of this.wakers) wake();
    return update;
  }

  private async postUntilTaken(update: Update): Promise<void> {
    for (let tries = 0; tries < 300 && !(await this.post(update).catch(() => undefined))?.ok; tries++) await sleep(100);
  }

  protected postJson(body: unknown, headers: Record<string, string> = {}): Promise<Response> {
    return fetch(this.reach(this.webhook!.url), { method: 'POST', body: JSON.stringify(body), headers });
  }

  /** A long poll: the updates from this index on. */
  protected async poll(response: ServerResponse, from: number): Promise<Update[]> {
    if (this.updates.length <= from) {
      this.openPolls++;
      await new Promise<void>((resolve) => {
        const wake = () => void (this.wakers.delete(wake) && resolve());
        this.wakers.add(wake);
        response.on('close', wake);
      });
      this.openPolls--;
    }
    return this.updates.slice(from);
  }

  protected get writtenAt(): number {
    return Math.floor((Date.now() - this.delayMs) / 1000);
  }

  keep(file: File): number {
    return this.files.push(file) - 1;
  }

  protected fileUrl(file: File): string {
    return `${this.backend.url}/cdn/${this.keep(file)}`;
  }

  protected deliver(response: ServerResponse, sent: Sent, success: object): void {
    const trouble = this.troubles.shift();
    if (trouble === 'busy' || trouble === 'blocked') return this.refuse(response, trouble);
    assert.ok(sent.file || sent.text.trim(), 'an empty message');
    this.sent.push(sent);
    if (trouble === 'lost') response.destroy();
    else if (!trouble) reply(response, 200, success);
  }

  to(user: number): Sent[] {
    return this.sent.filter(({ chat }) => chat === String(user));
  }

  /** Waits until the user has had this many messages. */
  async received(user: number, count: number): Promise<Sent[]> {
    await until(() => this.to(user).length >= count, `message ${count} to ${user} in ${this.kind}`);
    return this.to(user);
  }

  async texts(user: number, count: number): Promise<string[]> {
    return (await this.received(user, count)).map(({ text }) => text);
  }
}
