// The users. Each has one connection, and checks every answer to the letter.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { connect, type Socket } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { chunkCount, chunkIntervalMs, expectedAnswer, history, question } from './workload.ts';

export const ownerKey = 'a-key-for-the-benchmark';

export interface Timing {
  firstTextMs: number;
  turnMs: number;
}

let turnCount = 0;

class User {
  private socket?: Socket;
  private received = '';
  private firstTextAt = 0;
  private onReply: (reply: string) => void = () => {};

  async open(port: number): Promise<void> {
    const onread = {
      buffer: Buffer.alloc(16384),
      callback: (length: number, bytes: Uint8Array) => this.take((bytes as Buffer).toString('latin1', 0, length)),
    };
    this.socket = connect({ host: '127.0.0.1', port, noDelay: true, onread });
    this.socket.on('end', () => this.onReply(this.received));
    await once(this.socket, 'connect');
  }

  private take(text: string): boolean {
    this.received += text;
    if (!this.firstTextAt && text.includes('text.delta')) this.firstTextAt = performance.now();
    if (text.endsWith('0\r\n\r\n') || text.endsWith('}\n')) this.onReply(this.received);
    return true;
  }

  private post(path: string, fields: object): Promise<string> {
    const body = JSON.stringify(fields);
    this.received = '';
    this.socket?.write(
      `POST ${path} HTTP/1.1\r\nHost: bench\r\nAuthorization: Bearer ${ownerKey}\r\nContent-Length: ${body.length}\r\n\r\n${body}`,
    );
    return new Promise((resolve) => (this.onReply = resolve));
  }

  /** Beseda takes two requests, since it stores a conversation; the peers take one. */
  async takeTurn(hasConversations: boolean): Promise<Timing> {
    const orderId = `order-${++turnCount}`;
    const text = `${question} It is ${orderId}.`;
    const startedAt = performance.now();
    this.firstTextAt = 0;
    const id =
      hasConversations && /"id":"(\w+)"/.exec(await this.post('/v1/conversations', { agent: 'shop', history }))?.[1];
    const reply = await (hasConversations
      ? this.post(`/v1/conversations/${id}/messages`, { text, stream: true })
      : this.post('/', { history, text }));
    const deltas = [...reply.matchAll(/event: text\.delta\ndata: \{"text":"(.*)"\}/g)].map(([, delta]) => delta);
    assert.equal(deltas.join(''), expectedAnswer(orderId), reply);
    assert.ok(reply.includes('event: turn.done'));
    return { firstTextMs: this.firstTextAt - startedAt, turnMs: performance.now() - startedAt };
  }

  close(): void {
    this.socket?.destroy();
  }
}

/** The users start spread over the length of one turn, and each takes its turns back to back. */
export async function runUsers(
  url: string,
  hasConversations: boolean,
  users: number,
  rounds: number,
): Promise<Timing[]> {
  const timings: Timing[] = [];
  const runOne = async (index: number): Promise<void> => {
    const user = new User();
    await sleep((index / users) * chunkCount * chunkIntervalMs);
    await user.open(Number(new URL(url).port));
    for (let round = 0; round < rounds; round++) timings.push(await user.takeTurn(hasConversations));
    user.close();
  };
  await Promise.all(Array.from({ length: users }, (_, index) => runOne(index)));
  return timings;
}
