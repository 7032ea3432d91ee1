// What the tests of every database share: a shop's orders, a server, and a way to run a query through it.
import assert from 'node:assert/strict';
import { type Certificate, selfSignedCertificate } from '../support/backend.ts';
import { onCleanup } from '../support/cleanup.ts';
import { startModel } from '../support/model.ts';
import { startServer } from '../support/server.ts';
import { Database, type Product } from './servers.ts';

export async function startDatabase(product: Product, certificate?: Certificate): Promise<Database> {
  const database = await Database.create(product, certificate);
  onCleanup(() => database.remove());
  return database;
}

export interface QueryOptions {
  /** Each is declared with the type that its value has, unless `declared` says otherwise. */
  args?: Record<string, unknown>;
  declared?: Record<string, object>;
  /** The arguments as JSON text, for numbers that JavaScript would round. */
  argsText?: string;
  tool?: object;
  customer?: string;
}

function schemaOf(value: unknown): object {
  return { type: Array.isArray(value) ? 'array' : Number.isInteger(value) ? 'integer' : typeof value };
}

export async function startFixture(product: Product) {
  const certificate = selfSignedCertificate('DNS:localhost');
  const [database, model, server] = await Promise.all([
    startDatabase(product, certificate),
    startModel(),
    startServer(),
  ]);
  await server.ok('PUT', '/v1/admin/models/main', model.config);
  await database.sql(`
    CREATE TABLE orders (id int PRIMARY KEY, customer_id bigint, status varchar(20), total decimal(10,2));
    CREATE INDEX by_customer ON orders (customer_id);
    INSERT INTO orders VALUES (1, 7, 'в пути', 1990.50), (2, 7, 'new', 0.00), (3, 8, 'new', NULL),
      (4, 0, 'test', 1), (5, 9007199254740993, 'big', 1);
    CREATE TABLE digits (d int);
    INSERT INTO digits VALUES (0), (1), (2), (3), (4), (5), (6), (7), (8), (9);`);

  /** POST …/test, with the reply's text too. */
  async function test(body: object | string, name = 'db') {
    const reply = await server.request('POST', `/v1/admin/tools/${name}/test`, body);
    return { ...reply.body, text: reply.text };
  }

  /** Runs SQL in a tool that is not saved. */
  function attempt(sql: string, { args = {}, declared, argsText, tool, customer }: QueryOptions = {}) {
    const properties = Object.fromEntries(Object.entries(args).map(([name, value]) => [name, schemaOf(value)]));
    const parameters = { type: 'object', properties: { ...properties, ...declared } };
    const query = { sql, parameters, bind: customer ? { customer: 'customer_id' } : undefined };
    const config = { ...database.tool, ...tool, functions: { query } };
    const body = JSON.stringify({ config, function: 'query', customer_id: customer });
    return test(`{"arguments": ${argsText ?? JSON.stringify(args)}, ${body.slice(1)}`);
  }

  /** The rows as they are written, since parsing would round their numbers. */
  async function rows(sql: string, options?: QueryOptions): Promise<string> {
    const { ok, text } = await attempt(sql, options);
    assert.ok(ok, text);
    return /"rows":(.*),"truncated"/.exec(text)![1]!;
  }

  const save = (name: string, fields: object) =>
    server.ok('PUT', `/v1/admin/tools/${name}`, { ...database.tool, ...fields });
  const call = (tool: string, name: string, args = {}) => test({ function: name, arguments: args }, tool);
  return { database, model, server, certificate, test, attempt, rows, save, call };
}

export type Fixture = Awaited<ReturnType<typeof startFixture>>;

/** What differs between the databases in the tests that they share. */
export interface Dialect {
  /** An expression that takes a minute. */
  sleep: string;
  /** Counts the other sessions that are evaluating it. */
  countSleeping: string;
  connectionId: string;
  /** Lists the numbers below ten million as n. */
  tenMillionRows: string;
  /** SQL, and the JSON of its one value. */
  values: [string, string][];
  /** Attempts to write or to reach a file, besides the shared ones. FOLDER is one that the server may write to. */
  attempts: string[];
}
