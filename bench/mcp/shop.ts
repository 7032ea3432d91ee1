// The API behind both contestants: its OpenAPI document, its answers, and its server.
import { once } from 'node:events';
import { createServer, type Server } from 'node:http';
import { text } from 'node:stream/consumers';

const line = {
  type: 'object',
  required: ['sku', 'quantity'],
  properties: { sku: { type: 'string' }, quantity: { type: 'integer', minimum: 1 } },
};
const order = {
  type: 'object',
  properties: { id: { type: 'integer' }, note: { type: 'string' }, lines: { type: 'array', items: line } },
};
const content = (schema: object): object => ({ content: { 'application/json': { schema } } });
const responses = (schema: object): object => ({ 200: { description: 'Done.', ...content(schema) } });
const integer = (name: string, place: string): object => ({
  name,
  in: place,
  required: true,
  schema: { type: 'integer' },
});

function pathsOf(shop: number): [string, object][] {
  const page = { type: 'object', properties: { orders: { type: 'array', items: order } } };
  const get = { operationId: `getOrder${shop}`, parameters: [integer('id', 'path')], responses: responses(order) };
  const list = {
    operationId: `listOrders${shop}`,
    parameters: [integer('first', 'query'), integer('count', 'query')],
    responses: responses(page),
  };
  const create = { operationId: `createOrder${shop}`, requestBody: content(order), responses: responses(order) };
  return [
    [`/shops/${shop}/orders/{id}`, { get }],
    [`/shops/${shop}/orders`, { get: list, post: create }],
  ];
}

export const shopCount = 20;
export const document = {
  openapi: '3.0.3',
  info: { title: 'Shops', version: '1' },
  paths: Object.fromEntries(Array.from({ length: shopCount }, (_, shop) => pathsOf(shop)).flat()),
};

export function orderOf(id: number, lineCount = 3): object {
  const lines = Array.from({ length: lineCount }, (_, index) => ({ sku: `SKU-${id}-${index}`, quantity: index + 1 }));
  return { id, note: `Заказ № ${id}, позвонить заранее`, lines };
}

export function pageOf(first: number, count: number): object {
  return { orders: Array.from({ length: count }, (_, index) => orderOf(first + index)) };
}

export async function startShop(): Promise<Server> {
  const server = createServer(async (request, response) => {
    const { pathname, searchParams: query } = new URL(request.url ?? '', 'http://shop');
    const found = query.has('count')
      ? pageOf(Number(query.get('first')), Number(query.get('count')))
      : orderOf(Number(pathname.split('/').at(-1)));
    const body = request.method === 'POST' ? await text(request) : JSON.stringify(found);
    response.setHeader('content-type', 'application/json').end(body);
  });
  server.keepAliveTimeout = 300_000;
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return server;
}
