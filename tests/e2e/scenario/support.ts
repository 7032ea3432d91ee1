import type { startBackend } from '../support/backend.ts';
import { gate } from '../support/wait.ts';

/** The files of a JAICP project under a folder. The states go into the theme "/". */
export function bot(folder: string, states: string, more: Record<string, string> = {}): Record<string, string> {
  const files = {
    'chatbot.yaml': 'entryPoint: main.sc\nmessages: {onError: {defaultMessage: Oops}}\n',
    'src/main.sc': `theme: /${states}`,
    ...more,
  };
  return Object.fromEntries(Object.entries(files).map(([name, text]) => [`${folder}/${name}`, text]));
}

export const texts = (answer: any): string[] => answer.messages.map((message: any) => message.text);

/** Forgets the backend's requests, and has it answer new ones only once the result is called. */
export function holdReplies(backend: Awaited<ReturnType<typeof startBackend>>): () => void {
  const { opened, open } = gate();
  backend.requests.length = 0;
  backend.handler = () => opened.then(() => ({}));
  return open;
}
