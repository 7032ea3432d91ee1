// Reads the script tag, and puts the widget on the page.
import { Chat, type Options } from './chat.ts';

declare global {
  interface Window {
    Beseda?: { open(): void; close(): void; setToken(token?: string): void };
  }
}

function readJson<Value>(script: HTMLScriptElement, name: string): Value | undefined {
  try {
    return (JSON.parse(script.dataset[name] ?? 'null') as Value | null) ?? undefined;
  } catch {
    throw new Error(`Beseda: data-${name} must be a JSON object`);
  }
}

function readOptions(script: HTMLScriptElement): Options {
  const { key, agent, token, tokenUrl, lang, title, color, theme, position, files, voiceNotes } = script.dataset;
  if (key && !key.startsWith('pk_'))
    throw new Error('Beseda: data-key must be a publishable key (pk_…). Revoke any other key that was put on a page');
  if (token && !token.startsWith('ct_')) throw new Error("Beseda: data-token must be a conversation's token (ct_…)");
  if (key ? !agent : token === undefined && !tokenUrl)
    throw new Error('Beseda: the script tag needs data-key and data-agent, data-token-url, or data-token');
  return {
    ...{ key, agent, tokenUrl, title, color, theme, position },
    takesFiles: files !== 'off',
    recordsVoice: voiceNotes === 'on',
    token: token || undefined,
    server: new URL('.', script.src).href,
    language: /^ru\b/i.test(lang || document.documentElement.lang || navigator.language) ? 'ru' : 'en',
    parameters: readJson(script, 'parameters'),
    actions: readJson(script, 'actions'),
  };
}

function install(options: Options): void {
  if (window.Beseda) return;
  const chat = new Chat(options);
  document.body.append(chat.panel.host);
  window.Beseda = {
    open: () => chat.panel.open(),
    close: () => chat.panel.close(),
    setToken: (token) => chat.setToken(token),
  };
  window.dispatchEvent(new Event('beseda:ready'));
}

const options = readOptions(document.currentScript as HTMLScriptElement);
if (document.readyState === 'loading') document.addEventListener('DOMContentLoaded', () => install(options));
else install(options);
