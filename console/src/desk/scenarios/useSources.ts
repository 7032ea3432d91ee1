// Editing a scenario's files: the changes, their check after each pause, and saving them against what was read.
import { useDebouncedValue } from '@mantine/hooks';
import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { useState } from 'react';
import { api, ApiError } from '../../api/client';
import { useAction } from '../../api/queries';
import { notify } from '../../ui/feedback';
import { common } from '../../ui/strings';
import { mergeText } from './mergeText';
import { checkSources, type Edits, type Files, saveSources, sourcesPath, type Texts } from './sources';
import { t } from './strings';

const pauseMs = 500;

export type Sources = ReturnType<typeof useSources>;

export function useSources(name: string, initial: Files, unsaved: Texts = {}) {
  const [stored, setStored] = useState(initial);
  const [texts, setTexts] = useState(unsaved);
  /** The files as somebody else has saved them meanwhile. */
  const [theirs, setTheirs] = useState<Files>();
  const edits: Edits = Object.fromEntries(
    Object.entries(texts)
      .filter(([file, text]) => (stored[file] ? text !== stored[file].text : text !== null))
      .map(([file, text]) => [file, { text, digest: stored[file]?.digest }]),
  );
  const [settled] = useDebouncedValue(texts, pauseMs);
  const check = useQuery({
    queryKey: [`${sourcesPath(name)}/test`, settled],
    queryFn: ({ signal }) => checkSources(name, edits, signal),
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
  const read = async () => (await api.get<{ files: Files }>(sourcesPath(name))).files;

  const save = useAction(async () => {
    try {
      await saveSources(name, edits);
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      if (error.status === 412) return setTheirs(await read());
      throw error.faults.every((fault) => 'line' in fault) ? new Error(t.mendFirst) : error;
    }
    const saved = texts;
    setStored(await read());
    // What was typed while the request was under way stays.
    setTexts((latest) => Object.fromEntries(Object.entries(latest).filter(([file, text]) => text !== saved[file])));
    notify(common.saved);
  });

  return {
    stored,
    edits,
    theirs,
    save,
    check: check.data,
    checkError: check.error,
    isChecking: check.isFetching || settled !== texts,
    names: Object.keys({ ...stored, ...edits })
      .filter((file) => texts[file] !== null)
      .sort(),
    textOf: (file: string) => texts[file] ?? stored[file]?.text,
    set: (file: string, text: string | null) => setTexts((old) => ({ ...old, [file]: text })),
    discard: () => setTexts({}),
    /** Goes on from their files. In those that both changed, one's own lines are merged in or given up. */
    settle(keepsMine: boolean) {
      const settled = Object.entries(edits).flatMap(([file, { text }]) => {
        const [base, other] = [stored[file], theirs?.[file]];
        if (base?.digest === other?.digest) return [[file, text]];
        if (!keepsMine) return [];
        return [
          [file, text === null || other?.text === undefined ? text : mergeText(base?.text ?? '', text, other.text)],
        ];
      });
      setTexts(Object.fromEntries(settled) as Texts);
      setStored(theirs ?? stored);
      setTheirs(undefined);
    },
    dismissConflict: () => setTheirs(undefined),
  };
}
