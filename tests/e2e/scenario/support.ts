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
