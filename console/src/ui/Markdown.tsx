import { useLayoutEffect, useRef } from 'react';
import { markdown } from '../../widget/markdown.ts';

/** An agent's words as the widget shows them. HTML stays text. */
export function Markdown({ text }: { text: string }) {
  const box = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => box.current?.replaceChildren(...markdown(text)), [text]);
  return <div ref={box} className="markdown" />;
}
