// The shop, with a model that each test configures anew. An edit also clears what was learned about a model.
import { startShop } from '../support/shop.ts';

export async function startTunedShop() {
  const shop = await startShop({ settings: { timezone: 'Asia/Kolkata' } });
  const { model, server } = shop;
  let edits = 0;
  async function talkWith(config: object = {}, agent: object = {}, start: object = {}) {
    await server.ok('PUT', '/v1/admin/models/tuned', { ...model.config, title: String(edits++), ...config });
    await server.ok('PUT', '/v1/admin/agents/tuned', { model: 'tuned', prompt: 'Help.', tools: ['orders'], ...agent });
    return server.talkTo('tuned', start);
  }
  return { ...shop, talkWith };
}

export const texts = (answer: any): string[] => answer.messages.map(({ text }: any) => text);
