import { IconApi, IconBooks, IconDatabase, IconPlug, IconTable, IconWorld } from '@tabler/icons-react';
import type { Config } from '../api/queries';
import type { Outcome } from '../editor/trial';
import type { Offer } from '../ui/Choices';
import { t } from './strings';

export interface Tool {
  kind: string;
  access?: string;
  url?: string;
  file?: string;
  functions?: Config;
}

export interface Schema extends Config {
  type?: unknown;
  description?: string;
  properties?: Record<string, Schema>;
  required?: string[];
}

export interface ListedFunction {
  name: string;
  description: string;
  parameters?: Schema;
  /** The entries of `allow` that would choose it; the first is its own. */
  allowed_by?: [string, ...string[]];
}

export type Listing = Outcome & { functions: ListedFunction[] };

const table = [
  ['knowledge', IconBooks, {}],
  ['http', IconWorld, { functions: { '': {} } }],
  ['openapi', IconApi, {}],
  ['sql', IconDatabase, { driver: 'postgres' }],
  ['duckdb', IconTable, {}],
  ['mcp', IconPlug, {}],
] as const;

export const kinds = (): (Offer & { blank: Config })[] =>
  table.map(([id, icon, blank]) => ({ id, icon, title: t[id], text: t[`${id}Text`], blank: { kind: id, ...blank } }));

export const kindOf = (tool: { kind?: unknown } | undefined) => kinds().find(({ id }) => id === tool?.kind);
