// One server and scripted model, on which each test sets up an agent with its own tools.
import type { Headers } from '../support/client.ts';
import { calls, startModel } from '../support/model.ts';
import { startServer } from '../support/server.ts';

export const model = await startModel();
export const server = await startServer({ project: { models: { main: model.config } } });
let agentCount = 0;

/** The tools are named tN_0, tN_1 and so on. */
export async function agentWith(...configs: object[]) {
  const name = `t${++agentCount}`;
  const tools = configs.map((_, index) => `${name}_${index}`);
  for (const [index, config] of configs.entries()) await server.ok('PUT', `/v1/admin/tools/${tools[index]}`, config);
  await server.ok('PUT', `/v1/admin/agents/${name}`, { model: 'main', tools });

  /** One turn of a new conversation, in which the model makes these calls. */
  async function turn(list: Parameters<typeof calls> = [], fields: object = {}, headers?: Headers) {
    const conversation = await server.talkTo(name, fields);
    model.script(...(list.length ? [calls(...list)] : []));
    const answer = await conversation.say('Hello', headers);
    return {
      conversation,
      answer,
      offered: model.offered,
      outcomes: await conversation.events('tool.finished'),
      failures: (await conversation.events('tool.unavailable')).map(({ message }) => message as string),
    };
  }
  return { name, tools, turn, call: async (...call: Parameters<typeof calls>[0]) => (await turn([call])).outcomes[0] };
}
