// What a new scenario begins with: an example, or a folder from the user's computer.
import { api } from '../../api/client';
import type { Resource } from '../../api/queries';
import { language } from '../../i18n';
import type { Edits, Files } from './sources';
import { t } from './strings';

const manifest = 'chatbot.yaml';
const sourceName = /\.(sc|m?js|csv|ya?ml|json|xml)$/i;

export const exampleFiles = (): Edits => ({
  [manifest]: { text: `entryPoint: main.sc\nlanguage: ${language()}\n` },
  'src/main.sc': {
    text: `theme: /

    state: Start
        q!: $regex</start>
        a: ${t.greeting}

    state: Hours
        q!: ${t.hoursPattern}
        a: ${t.hours}

    state: Lost || noContext = true
        event!: noMatch
        a: ${t.lost}
`,
  },
});

async function textOf(file: File, name: string): Promise<string> {
  const bytes = new Uint8Array(await file.arrayBuffer());
  const encoding = bytes[0] === 0xff ? 'utf-16le' : bytes[0] === 0xfe ? 'utf-16be' : 'utf-8';
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch (error) {
    throw new Error(t.notText(name), { cause: error });
  }
}

/** The files that the server would take from this folder. The project may lie deeper, as in an unpacked archive. */
export async function readFolder(chosen: File[]): Promise<Edits> {
  const files = chosen.filter((file) => !/\/(\.|node_modules\/|__MACOSX\/)/.test(file.webkitRelativePath));
  const [root] = files
    .filter(({ name }) => name === manifest)
    .map((file) => file.webkitRelativePath.slice(0, -manifest.length))
    .sort((left, right) => left.length - right.length);
  if (root === undefined) throw new Error(t.noManifest);
  const edits: Edits = {};
  for (const file of files) {
    const name = file.webkitRelativePath.slice(root.length);
    if (file.webkitRelativePath.startsWith(root) && sourceName.test(name) && name !== 'beseda.yaml')
      edits[name] = { text: await textOf(file, name) };
  }
  return edits;
}

export const prefixOf = (folder: string) => (folder === '.' ? '' : `${folder.replace(/\/$/, '')}/`);

/** The sources that are stored in a folder. They outlive their scenario, and a newer copy replaces them. */
export async function sourcesUnder(folder: string): Promise<Files> {
  const { items } = await api.get<{ items: Resource<Files[string]>[] }>('/v1/admin/files');
  const prefix = prefixOf(folder);
  const inside = items.filter(({ name }) => name.startsWith(prefix) && sourceName.test(name));
  return Object.fromEntries(inside.map(({ name, config }) => [name.slice(prefix.length), config]));
}
