// The HTTP API as one key's holder sees it. Streams are read by an independent SSE parser.
import assert from 'node:assert/strict';
import { EventSourceParserStream } from 'eventsource-parser/stream';

export type Headers = Record<string, string>;

export interface StreamEvent {
  id?: string;
  event?: string;
  data: any;
}

export class EventStream {
  readonly events: StreamEvent[] = [];
  private readonly reader;

  constructor(readonly response: Response) {
    this.reader = response
      .body!.pipeThrough(new TextDecoderStream())
      .pipeThrough(new EventSourceParserStream())
      .getReader();
  }

  /** Reads up to the next event of this type, or without one to the end of the stream. */
  async readUntil(type?: string): Promise<StreamEvent[]> {
    for (;;) {
      const { value } = await this.reader.read();
      if (!value) {
        assert.equal(type, undefined, `the stream ended before ${type}: ${JSON.stringify(this.events)}`);
        return this.events;
      }
      this.events.push({ ...value, data: JSON.parse(value.data) });
      if (type && value.event === type) return this.events;
    }
  }

  get text(): string {
    return this.events.map(({ event, data }) => (event === 'text.delta' ? data.text : '')).join('');
  }

  async close(): Promise<void> {
    await this.reader.cancel().catch(() => {});
  }
}

export class Client {
  constructor(
    private readonly address: () => string,
    readonly key?: string,
  ) {}

  get url(): string {
    return this.address();
  }

  as(key?: string): Client {
    return new Client(this.address, key);
  }

  /** A string or a Buffer is sent as it is, and anything else as JSON. */
  send(method: string, path: string, body?: unknown, headers: Headers = {}): Promise<Response> {
    const isRaw = body === undefined || typeof body === 'string' || Buffer.isBuffer(body);
    return fetch(this.url + path, {
      method,
      body: isRaw ? (body as string) : JSON.stringify(body),
      headers: { ...(this.key && { authorization: `Bearer ${this.key}` }), ...headers },
    });
  }

  async request(method: string, path: string, body?: unknown, headers?: Headers) {
    const response = await this.send(method, path, body, headers);
    const text = await response.text();
    const isJson = text && response.headers.get('content-type')?.includes('json');
    return { status: response.status, headers: response.headers, text, body: isJson ? JSON.parse(text) : undefined };
  }

  /** The body of a request that must succeed. */
  async ok(method: string, path: string, body?: unknown, headers?: Headers) {
    const reply = await this.request(method, path, body, headers);
    assert.ok(reply.status < 300, `${method} ${path}: ${reply.status} ${reply.text}`);
    return reply.body;
  }

  async stream(method: string, path: string, body?: unknown, headers?: Headers): Promise<EventStream> {
    const response = await this.send(method, path, body, { accept: 'text/event-stream', ...headers });
    if (response.status !== 200) assert.fail(`${response.status} ${await response.text()}`);
    assert.match(response.headers.get('content-type')!, /^text\/event-stream/);
    return new EventStream(response);
  }

  /** Starts a conversation. */
  async talkTo(agent: string, fields: object = {}): Promise<Conversation> {
    return new Conversation(this, await this.ok('POST', '/v1/conversations', { agent, ...fields }));
  }

  /** A client with a new key. */
  async newKey(fields: object): Promise<Client> {
    return this.as((await this.ok('POST', '/v1/admin/keys', fields)).key);
  }
}

export class Conversation {
  readonly path: string;

  constructor(
    readonly client: Client,
    readonly started: any,
  ) {
    this.path = `/v1/conversations/${started.id}`;
  }

  /** The same conversation, through its token. */
  get asGuest(): Conversation {
    return new Conversation(this.client.as(this.started.token), this.started);
  }

  say(text: string, headers?: Headers) {
    return this.client.ok('POST', `${this.path}/messages`, { text }, headers);
  }

  /** As say, for a message that may fail. */
  attempt(text: string, headers?: Headers) {
    return this.client.request('POST', `${this.path}/messages`, { text }, headers);
  }

  stream(text: string, headers?: Headers): Promise<EventStream> {
    return this.client.stream('POST', `${this.path}/messages`, { text, stream: true }, headers);
  }

  follow(headers?: Headers): Promise<EventStream> {
    return this.client.stream('GET', `${this.path}/events`, undefined, headers);
  }

  read() {
    return this.client.ok('GET', this.path);
  }

  async events(type?: string): Promise<any[]> {
    const { events } = await this.client.ok('GET', `${this.path}/events`);
    return events.filter((event: any) => !type || event.type === type);
  }
}
