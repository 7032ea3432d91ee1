// One server and one backend for a test file, and documents to import into it.
import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { startBackend } from '../support/backend.ts';
import { root } from '../support/cli.ts';
import { startServer } from '../support/server.ts';

export const data = join(root, '../shared/data');
export const needsData = { skip: !existsSync(data) && `${data} is absent` };

export const text = { type: 'string' };
export const ref = (name: string) => ({ $ref: `#/components/schemas/${name}` });
export const objectOf = (properties: object, ...required: string[]) => ({ type: 'object', properties, required });
export const query = (name: string, schema: object = text, more = {}) => ({ name, in: 'query', schema, ...more });
export const bodyOf = (schema: object, type = 'application/json', more = {}) => ({
  requestBody: { content: { [type]: { schema, ...more } } },
});

export function documentOf(paths: object, schemas: object = {}, more = {}) {
  return { openapi: '3.0.3', info: { title: 'Test', version: '1' }, paths, components: { schemas }, ...more };
}

/** A document whose one operation is named "op". */
export function single(operation: object, schemas: object = {}, place = 'post /x') {
  const [method, path] = place.split(' ');
  return documentOf({ [path!]: { [method!]: { operationId: 'op', summary: 'Does it.', ...operation } } }, schemas);
}

export async function startImporter() {
  const [server, backend] = await Promise.all([startServer(), startBackend()]);
  let count = 0;
  async function load(spec: object | string, settings: object = {}) {
    const name = `api${++count}`;
    const path = `/v1/admin/tools/${name}`;
    await server.ok('PUT', path, { kind: 'openapi', spec, base_url: backend.url, ...settings });
    const { functions } = await server.ok('POST', `${path}/test`, {});
    const attempt = (args: object, call = 'op', more = {}) =>
      server.ok('POST', `${path}/test`, { function: call, arguments: args, ...more });
    return {
      path,
      functions: functions as any[],
      names: functions.map((entry: any) => entry.name) as string[],
      parameters: functions[0].parameters,
      attempt,
      /** The request that the backend got. */
      async send(args: object, call?: string, more?: object) {
        const outcome = await attempt(args, call, more);
        assert.ok(outcome.ok, JSON.stringify(outcome.error));
        return backend.requests.at(-1)!;
      },
      async refusal(args: object, call?: string): Promise<string> {
        const sent = backend.requests.length;
        const { error } = await attempt(args, call);
        assert.equal(error?.code, 'invalid_arguments');
        assert.equal(backend.requests.length, sent);
        return error.message;
      },
      async advice(): Promise<string> {
        const { items } = await server.ok('GET', '/v1/admin/tools');
        const { advice } = items.find((item: any) => item.name === name);
        return advice.map((note: any) => note.message).join('\n');
      },
    };
  }
  async function fault(spec: object | string, settings: object = {}): Promise<string> {
    const config = { kind: 'openapi', spec, base_url: backend.url, ...settings };
    const { status, body } = await server.request('PUT', '/v1/admin/tools/faulty', config);
    assert.equal(status, 400, JSON.stringify(body));
    return body.error.message;
  }
  return { server, backend, load, fault };
}
