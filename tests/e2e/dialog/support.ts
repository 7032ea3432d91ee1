// A server whose agents and hooks each test puts in place, with a scripted model and a backend.
import { startBackend } from '../support/backend.ts';
import { calls, startModel } from '../support/model.ts';
import { startServer } from '../support/server.ts';
import { objectOf } from '../support/shop.ts';

export async function startStage(settings: object = {}) {
  const [model, backend] = await Promise.all([startModel(), startBackend()]);
  const post = (path: string, more = {}) => ({
    description: `Posts to ${path}.`,
    method: 'POST',
    url: backend.url + path,
    parameters: { type: 'object' },
    ...more,
  });
  const tools = {
    desk: { kind: 'http', functions: { look: { description: 'Looks.', url: `${backend.url}/look` } } },
    office: {
      kind: 'http',
      functions: {
        book: post('/book'),
        pay: post('/pay', { confirm: 'Pay {{ args.sum }}?' }),
        lead: post('/lead', { parameters: objectOf({ phone: { type: 'string' }, note: {} }, ['phone']) }),
        who: post('/who', { parameters: undefined }),
      },
    },
  };
  const server = await startServer({
    project: {
      settings: { timezone: 'Europe/Moscow', phone_region: 'RU', ...settings },
      models: { main: { ...model.config, max_retries: 0 } },
      tools,
    },
  });
  const agent = (name: string, config: object = {}) =>
    server.ok('PUT', `/v1/admin/agents/${name}`, { model: 'main', prompt: `You are ${name}.`, ...config });
  /** The faults of a resource that must be refused, as "pointer: message" lines. */
  const faults = async (path: string, config: object) => {
    const { status, body } = await server.request('PUT', `/v1/admin/${path}`, config);
    if (status !== 400) throw new Error(`${path} got ${status}: ${JSON.stringify(body)}`);
    return (body.error.errors ?? [body.error]).map((fault: any) => `${fault.pointer}: ${fault.message}`).join('\n');
  };
  /** The bodies that the backend got at a path. */
  const sent = (path: string) => backend.requests.filter(({ url }) => url === path).map(({ body }) => JSON.parse(body));
  const reset = () => {
    backend.handler = () => ({});
    backend.requests.length = 0;
    model.script();
  };
  return { model, backend, server, agent, faults, sent, reset };
}

export const texts = (answer: any): string[] => answer.messages.map(({ text }: any) => text);

export const saves = (answers: object, next_field?: string, reply?: string) =>
  calls(['save_answers', { answers, next_field, reply }]);

/** The date in Moscow, some days from now. */
export const day = (days: number) =>
  new Date(Date.now() + days * 86_400_000).toLocaleDateString('sv', { timeZone: 'Europe/Moscow' });
