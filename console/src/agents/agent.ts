import { path } from '../api/client';
import type { Config } from '../api/queries';

export interface Route {
  to?: string;
  when?: string;
}

export interface FormField extends Config {
  name?: string;
  type?: string;
  question?: string;
  required?: boolean;
}

export interface Agent {
  title?: string;
  model?: string;
  prompt?: string;
  active?: boolean;
  mode?: string;
  visibility?: string | { groups: string[] };
  voice?: Config;
  tools?: string[];
  handoffs?: Route[];
  builtins?: { transfer_to_human?: { to?: string } };
  form?: { template?: string; fields?: FormField[]; handoff?: string };
}

export const agentPath = (name: string) => path`/agents/${name}`;
