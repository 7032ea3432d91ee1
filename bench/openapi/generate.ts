// Seeded arguments for an offered schema. json-schema-faker makes the plain values; on recursive schemas it never ends.
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { root } from '../measure.ts';

export interface Schema {
  $ref?: string;
  $defs?: Record<string, Schema>;
  type?: string | string[];
  format?: string;
  enum?: unknown[];
  properties?: Record<string, Schema>;
  required?: string[];
  items?: Schema;
  minItems?: number;
  maxItems?: number;
  anyOf?: Schema[];
}

interface Faker {
  option(options: object): void;
  generate(schema: object): unknown;
}

const faker = createRequire(join(root, 'tests/e2e/openapi/package.json'))('json-schema-faker') as Faker;
const knownFormats = ['date', 'time', 'date-time', 'email', 'hostname', 'ipv4', 'ipv6', 'uri', 'uri-reference', 'uuid'];
const knownValues: Record<string, string> = { byte: 'AAEC', 'json-pointer': '/a/0' };

function plainValue(schema: Schema, type: string): unknown {
  const { format = '' } = schema;
  if (type === 'string' && format in knownValues) return knownValues[format];
  const isBounded = ['minimum', 'maximum', 'exclusiveMinimum', 'exclusiveMaximum'].some((key) => key in schema);
  const bounds = isBounded ? {} : { minimum: 0, maximum: 100_000 };
  return faker.generate({ ...bounds, ...schema, type, format: knownFormats.includes(format) ? format : undefined });
}

function joined(outer: Schema, branch: Schema): Schema {
  const required = [...(outer.required ?? []), ...(branch.required ?? [])];
  const properties = (outer.properties ?? branch.properties) && { ...outer.properties, ...branch.properties };
  return { ...outer, anyOf: undefined, ...branch, required, properties };
}

/** share is how many of the optional properties are given. */
export function generate(whole: Schema, share: number, seed: number): unknown {
  const random = (): number => (seed = (seed * 48271 + 11) % 2147483647) / 2147483647;
  const pick = <Item>(items: Item[]): Item => items[Math.floor(random() * items.length)] as Item;
  faker.option({ random, failOnInvalidTypes: false });
  const make = (schema: Schema, depth: number): unknown => {
    const { $ref, ...rest } = schema;
    if (depth > 12) return null;
    if ($ref) return make(joined(rest, whole.$defs?.[$ref.slice('#/$defs/'.length)] ?? {}), depth);
    if (schema.anyOf) return make(joined(schema, pick(schema.anyOf)), depth);
    if ('const' in schema) return schema.const;
    if (schema.enum) return pick(schema.enum);
    const type = pick([schema.type ?? (schema.properties ? 'object' : 'string')].flat());
    if (type === 'array') {
      const length = Math.min(Math.max(schema.minItems ?? 0, pick([1, 2])), schema.maxItems ?? Infinity);
      return Array.from({ length }, () => make(schema.items ?? {}, depth + 1));
    }
    if (type !== 'object') return plainValue(schema, type);
    const optional = Object.keys(schema.properties ?? {}).filter(() => random() < share / (1 + depth / 3));
    const names = [...new Set([...(schema.required ?? []), ...optional])];
    return Object.fromEntries(names.map((name) => [name, make(schema.properties?.[name] ?? {}, depth + 1)]));
  };
  return make(whole, 0);
}
