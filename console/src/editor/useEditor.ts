// Editing one resource: its draft, saving it against the version that was read, and what a refusal says.
import { useQuery } from '@tanstack/react-query';
import { useState } from 'react';
import { ApiError, type Fault, path, send } from '../api/client';
import { parseExactly } from '../api/exact';
import { type Config, refresh } from '../api/queries';
import type { Draft } from './draft';
import { reworded } from './faults';
import { isSame, isWithin, merge, setAt, unfinishedIn } from './json';
import { t } from './strings';

export interface Stored {
  config: Config;
  /** Undefined for a resource that is not there yet. */
  etag?: string;
}

export const isDraft = ({ etag }: Stored): boolean => Boolean(etag?.includes('draft-'));

/** Where a fault of a new resource's name points. */
export const namePointer = '/$name';

export const resourcePath = (type: string, name: string) => path`/v1/admin/${type}/${name}`;

export async function exchange(method: string, to: string, body?: Config, etag?: string): Promise<Stored> {
  const headers: Record<string, string> =
    method === 'GET' ? {} : etag ? { 'If-Match': etag } : { 'If-None-Match': '*' };
  const response = await send(method, to, body, { headers });
  return { config: parseExactly(await response.text()) as Config, etag: response.headers.get('ETag') ?? undefined };
}

/** Read afresh for each editor, since an old copy would only be refused. Without a name it gives `blank`. */
export function useStored(type: string, name: string | undefined, blank: Config = {}, draftPath?: string) {
  return useQuery({
    queryKey: ['stored', type, name, draftPath],
    queryFn: () => (name ? exchange('GET', draftPath ?? resourcePath(type, name)) : ({ config: blank } as Stored)),
    gcTime: 0,
    staleTime: Infinity,
  });
}

/** Reads a resource, changes it and stores it, unless somebody comes between. */
export async function amend(type: string, name: string, change: (config: Config) => Config): Promise<void> {
  const { config, etag } = await exchange('GET', resourcePath(type, name));
  await exchange('PUT', resourcePath(type, name), change(config), etag);
  await refresh();
}

const faultOf = (message: string, pointer?: string): Fault => ({ code: 'invalid_request', message, pointer });

export type Editor = ReturnType<typeof useEditor>;

/** With `draftPath` it reads and saves there, and leaves the resource itself alone. */
export function useEditor(type: string, initialName: string, initial: Stored, draftPath?: string) {
  const [name, setName] = useState(initialName);
  const to = draftPath ?? resourcePath(type, name);
  const [base, setBase] = useState(initial);
  const [value, setValue] = useState(initial.config);
  const [faults, setFaults] = useState<Fault[]>([]);
  const [theirs, setTheirs] = useState<Stored>();
  const [isSaving, setSaving] = useState(false);
  /** Counts refusals, so that each one can move the focus. */
  const [refusals, setRefusals] = useState(0);
  const isNew = !base.etag;

  function refuse(found: Fault[]): false {
    setFaults(found.map(reworded));
    setRefusals((count) => count + 1);
    return false;
  }

  const forgive = (pointer: string) =>
    setFaults((old) =>
      old.filter((fault) => !fault.pointer || !(isWithin(fault.pointer, pointer) || isWithin(pointer, fault.pointer))),
    );

  function adopt(stored: Stored, draft = stored.config) {
    setBase(stored);
    setValue(draft);
    setFaults([]);
    setTheirs(undefined);
  }

  async function explain(error: ApiError): Promise<false> {
    if (error.status !== 412) return refuse(error.faults ?? [faultOf(error.message)]);
    if (isNew) return refuse([faultOf(t.idTaken, namePointer)]);
    try {
      setTheirs(await exchange('GET', to));
      return false;
    } catch (again) {
      if ((again as ApiError).status !== 404) return refuse([faultOf((again as Error).message)]);
      setBase({ config: {} });
      return refuse([faultOf(t.deletedMeanwhile)]);
    }
  }

  /** Stores the draft, or `config` in its place. False if it was refused. */
  async function save(config = value): Promise<boolean> {
    const unfinished = [
      ...(/^[\w-]+$/.test(name) || !isNew ? [] : [faultOf(name ? t.idHint : t.idMissing, namePointer)]),
      ...unfinishedIn(config),
    ];
    if (unfinished.length) return refuse(unfinished);
    setSaving(true);
    try {
      const stored = await exchange('PUT', to, config, base.etag);
      setBase(stored);
      setFaults([]);
      // What was typed while the request was under way stays.
      setValue((latest) => merge(value, latest, stored.config) as Config);
      await refresh();
      return true;
    } catch (error) {
      return await explain(error as ApiError);
    } finally {
      setSaving(false);
    }
  }

  const draft: Draft = {
    value,
    faults,
    set(pointer, member) {
      setValue((old) => setAt(old, pointer, member));
      forgive(pointer);
    },
  };

  return {
    ...draft,
    type,
    name,
    base,
    theirs,
    refusals,
    isNew,
    isSaving,
    isDirty: !isSame(base.config, value),
    save,
    refuse,
    forgive,
    adopt,
    reload: async () => adopt(await exchange('GET', to)),
    dismissConflict: () => setTheirs(undefined),
    rename(next: string) {
      setName(next);
      forgive(namePointer);
    },
  };
}
