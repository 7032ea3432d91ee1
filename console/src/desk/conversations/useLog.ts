import { useEffect, useState } from 'react';
import { ApiError, path, stream } from '../../api/client';
import { refresh } from '../../api/queries';
import type { LogEvent } from './types';

export interface Log {
  events: LogEvent[];
  /** What an agent has written so far of its next message. */
  partial: string;
  isOffline: boolean;
}

const retryMs = 1500;

async function follow(id: string, signal: AbortSignal, log: Log, onChange: () => void): Promise<void> {
  const headers = { 'Last-Event-ID': String(log.events.at(-1)?.seq ?? 0) };
  for await (const event of stream<LogEvent>('GET', path`/v1/conversations/${id}/events`, undefined, {
    signal,
    headers,
  })) {
    log.isOffline = false;
    if (event.seq) log.events.push(event);
    if (event.type === 'speech.interrupted')
      log.events = log.events.map((each) =>
        each.seq === event.message_seq ? { ...each, text: event.text, interrupted: true } : each,
      );
    if (event.type === 'text.delta') log.partial += event.text;
    else if (event.type === 'text.partial') log.partial = event.text ?? '';
    else if (event.type === 'turn.done' || event.role === 'assistant') log.partial = '';
    onChange();
  }
}

/** A conversation's events, stored and then live. The component that uses it must be keyed by the id. */
export function useLog(id: string): Log {
  const [shown, show] = useState<Log>({ events: [], partial: '', isOffline: false });
  useEffect(() => {
    const stopping = new AbortController();
    const log: Log = { events: [], partial: '', isOffline: false };
    let timer: number | undefined;
    let shownCount = 0;
    // A stored log comes in one burst, which is drawn once.
    function onChange() {
      timer ??= window.setTimeout(() => {
        timer = undefined;
        if (shownCount < log.events.length) void refresh(path`/v1/conversations/${id}`);
        shownCount = log.events.length;
        show({ ...log, events: [...log.events] });
      }, 40);
    }
    void (async () => {
      while (!stopping.signal.aborted) {
        const error: unknown = await follow(id, stopping.signal, log, onChange).catch((fault: unknown) => fault);
        if (stopping.signal.aborted || (!error && log.events.some(({ type }) => type === 'conversation.ended'))) return;
        if (error instanceof ApiError && [401, 403, 404].includes(error.status))
          return refresh(path`/v1/conversations/${id}`);
        log.isOffline = Boolean(error);
        show({ ...log, events: [...log.events] });
        await new Promise((resolve) => setTimeout(resolve, retryMs));
        log.isOffline = false;
        onChange();
      }
    })();
    return () => {
      stopping.abort();
      clearTimeout(timer);
    };
  }, [id]);
  return shown;
}
