// Guests who come through a trusted proxy, so that a test chooses their addresses.
import { Client, type Conversation, type Headers } from '../support/client.ts';
import { sendDelta, type Step } from '../support/model.ts';

export const behindProxy = { trusted_proxies: ['127.0.0.1'] };

export class Guest extends Client {
  constructor(
    private readonly server: Client,
    key: string | undefined,
    private readonly from: string,
  ) {
    super(() => server.url, key);
  }

  override as(key?: string): Guest {
    return new Guest(this.server, key, this.from);
  }

  override send(method: string, path: string, body?: unknown, headers: Headers = {}): Promise<Response> {
    return super.send(method, path, body, { 'x-forwarded-for': this.from, ...headers });
  }

  async chat(): Promise<Conversation> {
    return (await this.talkTo('shop')).asGuest;
  }

  tryToStart(fields: object = {}) {
    return this.request('POST', '/v1/conversations', { agent: 'shop', ...fields });
  }
}

/** Makes a publishable key, and gives its holder at any address. */
export async function guestsOf(server: Client) {
  const { key } = await server.newKey({ type: 'publishable' });
  return (address: string, node = server) => new Guest(node, key, address);
}

/** An answer for which the provider bills this many tokens. */
export const costs =
  (tokens: number): Step =>
  (response) => {
    sendDelta(response, { content: 'OK' }, 'stop');
    const usage = { prompt_tokens: tokens - 1, completion_tokens: 1 };
    response.end(`data: ${JSON.stringify({ choices: [], usage })}\n\ndata: [DONE]\n\n`);
  };
