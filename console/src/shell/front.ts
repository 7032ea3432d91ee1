// Keys and buttons that belong to whatever is in front: Ctrl+S, and the browser's Back.
import { useEffect, useEffectEvent } from 'react';
import { flushSync } from 'react-dom';

/** The one that appeared last is in front. */
function useStacked<Result>(stack: (() => Result)[], action: () => Result): void {
  const run = useEffectEvent(action);
  useEffect(() => {
    const entry = () => run();
    stack.push(entry);
    return () => void stack.splice(stack.indexOf(entry), 1);
  }, []);
}

const savers: (() => unknown)[] = [];

addEventListener('keydown', (event) => {
  if (event.code !== 'KeyS' || !(event.ctrlKey || event.metaKey) || event.shiftKey || event.altKey || !savers.length)
    return;
  event.preventDefault();
  if (event.repeat) return;
  // A list takes what is still being typed only when it is left.
  const focused = document.activeElement as HTMLElement | null;
  flushSync(() => focused?.blur());
  focused?.focus();
  savers.at(-1)?.();
});

export const useSaveKey = (save: () => unknown): void => useStacked(savers, save);

const closers: (() => boolean)[] = [];
let panelsAt = '';

const addStep = () => history.pushState('panel', '');

addEventListener('popstate', () => location.hash === panelsAt && closers.at(-1)?.() === false && addStep());

/** Back closes the panel and stays on the page. `close` returns false to keep it open. */
export function useBackCloses(close: () => boolean): void {
  useStacked(closers, close);
  useEffect(() => {
    panelsAt = location.hash;
    // A step that a closed panel left behind serves again.
    if (history.state !== 'panel' || closers.length > 1) addStep();
  }, []);
}
