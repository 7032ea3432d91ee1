// A scenario's files as the API gives and takes them.
import { api, type Fault, path } from '../../api/client';

export type Files = Record<string, { digest: string; size: number; text?: string }>;

/** By name: the new text, or null to delete. The digest is of the file that was edited. */
export type Edits = Record<string, { text: string | null; digest?: string }>;

export interface SourceFault extends Fault {
  file?: string;
  line?: number;
}

export interface Check {
  errors: SourceFault[];
  advice: SourceFault[];
}

export const sourcesPath = (name: string) => path`/v1/admin/scenarios/${name}/sources`;

export const saveSources = (name: string, files: Edits) => api.post<Check>(sourcesPath(name), { files });

export const checkSources = (name: string, files: Edits, signal: AbortSignal) =>
  api.post<Check>(`${sourcesPath(name)}/test`, { files }, { signal });

export type Texts = Record<string, string | null>;

/** By scenario: a folder that was refused for its faults, on its way to the editor, and the files that it replaces. */
export const refusedImports = new Map<string, { stored: Files; texts: Texts }>();
