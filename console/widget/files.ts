// A message's files. Their bytes need the conversation's token, so they are fetched and never linked to.
import type { Attachment } from './connection.ts';
import { button, element, icon } from './dom.ts';

/** Gives nothing if it failed, which the visitor has then been told. */
export type Download = (id: string) => Promise<Blob | undefined>;

const previewSide = 600;

/** Only once it is in view, so that a visit to the page does not download the whole conversation. */
function whenSeen(node: Element, run: () => void): void {
  const observer = new IntersectionObserver((entries) => {
    if (!entries.some(({ isIntersecting }) => isIntersecting)) return;
    observer.disconnect();
    run();
  });
  observer.observe(node);
}

/** A canvas, unlike an <img>, needs nothing of the page's Content-Security-Policy. */
async function preview(blob: Blob, name: string): Promise<HTMLElement> {
  const bitmap = await createImageBitmap(blob);
  const scale = Math.min(1, previewSide / Math.max(bitmap.width, bitmap.height));
  const canvas = element('canvas', { role: 'img', 'aria-label': name });
  canvas.width = Math.ceil(bitmap.width * scale);
  canvas.height = Math.ceil(bitmap.height * scale);
  canvas.getContext('2d')?.drawImage(bitmap, 0, 0, canvas.width, canvas.height);
  bitmap.close();
  return canvas;
}

export function fileLabel(name: string): HTMLElement {
  return element('p', { class: 'file' }, icon('attach'), name);
}

export function fileNode({ id, name, kind }: Attachment, download: Download, onResize: () => void): HTMLElement {
  if (!id) return fileLabel(name);
  let blob: Blob | undefined;
  const load = async () => (blob ??= await download(id));
  const save = (href: string) => element('a', { href, download: name }).click();
  const play = (src: string) => {
    const player = element('audio', { src, controls: '', autoplay: '', 'aria-label': name });
    player.onerror = () => (player.replaceWith(node), save(src));
    node.replaceWith(player);
  };
  const open = () =>
    void load().then((loaded) => loaded && (kind === 'audio' ? play : save)(URL.createObjectURL(loaded)));
  const node = button({ class: 'file' }, open, icon('attach'), name);
  const show = (picture?: Node) => picture && (node.replaceChildren(picture), onResize());
  if (kind === 'image')
    whenSeen(
      node,
      () =>
        void load()
          .then((loaded) => loaded && preview(loaded, name))
          .then(show, () => {}),
    );
  return node;
}
