import { startBackend } from '../support/backend.ts';
import { says, startModel, type Step } from '../support/model.ts';
import { Server, type ServerOptions } from '../support/server.ts';
import { Conversation } from '../support/client.ts';
import { until } from '../support/wait.ts';
import type { Platform } from './platforms/platform.ts';

export const lastUserText = (body: any): string =>
  body.messages.findLast(({ role }: any) => role === 'user').content.replace(/\s*\[Time: .*$/s, '');

export const echoes: Step = (response, body, request) => says(`re: ${lastUserText(body)}`)(response, body, request);

const menu = `theme: /
    state: Start
        q!: * *start
        a: Pick <one> in {{ $request.channelType }}
        buttons:
            "Tea" -> /Tea
            "Coffee" -> /Tea
    state: Tea
        a: Here is your {{ $request.query }}.
    state: Link
        q!: link
        a: Open it.
        script: $reactions.inlineButtons({text: "Site", url: "http://localhost/shop"});
    state: Refund
        q!: refund
        a: Shall we send you our news?
        buttons:
            "Yes" -> /Tea
        script: $tools.call('refund', {});
    state: Contact
        event!: telegramSendContact
        a: Got {{ $request.data.eventData.phoneNumber }}.
`;

/** A shop with a channel for each of these platforms, by their keys. A name that ends in "menu" is a scenario's. */
export async function startShop(platforms: Record<string, Platform>, options: ServerOptions = {}, channels = {}) {
  const [model, backend] = [await startModel(), await startBackend()];
  model.otherwise = echoes;
  const post = (path: string, more: object) => ({
    description: 'It does that.',
    method: 'POST',
    url: backend.url + path,
    ...more,
  });
  const functions = {
    refund: post('/refund', {
      confirm: 'Refund order <b>7</b>?',
      parameters: { type: 'object', properties: { ticket: { type: 'string' } } },
    }),
    by_user: post('/user', { bind: { user: 'messenger.user' } }),
    by_phone: post('/phone', { bind: { phone: 'phone_number' } }),
  };
  const configs = Object.entries(platforms).map(([name, { config }]) => [
    name,
    { ...config, agent: name.endsWith('menu') ? 'menu' : 'shop' },
  ]);
  const project = {
    models: { main: model.config },
    tools: { shop: { kind: 'http', functions } },
    agents: { shop: { model: 'main', greeting: 'Welcome!', tools: ['shop'], builtins: { transfer_to_human: {} } } },
    scenarios: { menu: { path: 'menu/', tools: ['shop'] } },
    channels: { ...Object.fromEntries(configs), ...channels },
  };
  const server = new Server({
    project,
    files: { 'menu/chatbot.yaml': 'entryPoint: main.sc', 'menu/src/main.sc': menu },
    ...options,
  });
  for (const platform of Object.values(platforms))
    platform.reach = (url) => server.url + url.slice(url.indexOf('/v1/'));
  await server.start();
  const stateOf = async (name: string) =>
    (await server.ok('GET', '/v1/admin/channel-states')).channels.find((channel: any) => channel.name === name);
  for (const [name, platform] of Object.entries(platforms)) {
    const state = await until(async () => {
      const now = await stateOf(name);
      return now.state !== 'starting' && now;
    });
    if (platform.kind === 'whatsapp') platform.webhook = { url: state.webhook_url, secret: '' };
    else if (state.state === 'polling') await until(() => platform.openPolls);
  }
  /** The user's conversations, newest first. */
  async function conversationsOf(user: number): Promise<Conversation[]> {
    const { conversations } = await server.ok('GET', '/v1/conversations?limit=200');
    const own = conversations.filter(({ messenger }: any) => messenger?.user_id === String(user));
    return own.map((summary: any) => new Conversation(server, summary));
  }
  const conversationOf = (user: number) => until(async () => (await conversationsOf(user))[0]);
  return { server, model, backend, stateOf, conversationsOf, conversationOf };
}
