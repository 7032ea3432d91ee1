// The button in the corner and the window that it opens, in a shadow root that the page's styles do not enter.
import { button, element, icon } from './dom.ts';
import { languages } from './strings.ts';
import { Tray } from './tray.ts';
import styles from './styles.css?inline';

export interface Look {
  language: keyof typeof languages;
  title?: string;
  color?: string;
  theme?: string;
  position?: string;
  takesFiles: boolean;
  recordsVoice: boolean;
}

export interface PanelEvents {
  onOpen(): void;
  onSubmit(text: string, files: File[]): void;
  /** Left out where the widget cannot start a conversation. */
  onRestart?: () => void;
}

/** Black or white, whichever WCAG finds easier to read on the colour. */
function inkOn(color: string): string {
  const canvas = element('canvas').getContext('2d');
  if (canvas) canvas.fillStyle = color;
  const channels = String(canvas?.fillStyle).match(/[\da-f]{2}/g) ?? [];
  const [red = 0, green = 0, blue = 0] = channels.map((hex) => (parseInt(hex, 16) / 255) ** 2.2);
  return 0.2126 * red + 0.7152 * green + 0.0722 * blue > 0.179 ? '#000' : '#fff';
}

export class Panel {
  readonly host = document.createElement('beseda-chat');
  private readonly strings;
  private readonly launcher;
  private readonly dialog;
  private readonly body = element('div', { class: 'body' });
  private readonly status = element('p', { class: 'status', role: 'status' });
  private readonly question = element('div', { class: 'choices question' });
  private readonly input;
  private readonly form;
  private readonly tray;
  private readonly restart?: HTMLElement;

  constructor(
    look: Look,
    private readonly events: PanelEvents,
  ) {
    const strings = (this.strings = languages[look.language]);
    const title = look.title ?? strings.title;
    const labelled = (label: string, kind: string) => ({ class: kind, 'aria-label': label, title: label });
    const { onRestart } = events;
    this.launcher = button(labelled(strings.open, 'launcher'), () => this.open(), icon('chat'));
    this.input = element('textarea', {
      rows: '1',
      'aria-label': strings.message,
      placeholder: strings.placeholder,
    });
    this.form = element('form', {}, this.input, element('button', labelled(strings.send, 'send'), icon('send')));
    this.tray = new Tray(
      strings,
      (text) => this.setStatus(text),
      () => this.focus(),
    );
    if (look.recordsVoice && isSecureContext) this.input.after(this.tray.recordButton());
    if (look.takesFiles) this.takeFiles();
    const header = element('div', { class: 'header' }, element('h2', {}, title));
    if (onRestart)
      header.append(button(labelled(strings.restart, 'tool'), () => this.askToRestart(onRestart), icon('restart')));
    header.append(button(labelled(strings.close, 'tool'), () => this.close(), icon('close')));
    this.dialog = element(
      'dialog',
      { 'aria-label': title },
      header,
      this.body,
      this.question,
      this.status,
      this.tray.node,
      this.form,
    );
    if (onRestart)
      this.restart = this.dialog.appendChild(button({ class: 'again', hidden: '' }, onRestart, strings.restart));
    this.mount(look);
    this.listen();
  }

  get isOpen(): boolean {
    return this.dialog.open;
  }

  open(): void {
    if (this.isOpen) return;
    // On a phone it covers the page, which must then be out of the keyboard's reach.
    if (matchMedia('(max-width: 480px)').matches) this.dialog.showModal();
    else this.dialog.show();
    this.launcher.hidden = true;
    this.markUnread(false);
    this.focus();
    this.events.onOpen();
  }

  close(): void {
    this.dialog.close();
  }

  focus(): void {
    (this.form.hidden ? this.restart : this.input)?.focus();
  }

  show(transcript: HTMLElement): void {
    this.body.replaceChildren(transcript);
    this.question.replaceChildren();
  }

  setStatus(text = ''): void {
    this.status.textContent = text;
  }

  setEnded(isEnded: boolean): void {
    const hadFocus = this.dialog.matches(':focus-within');
    this.form.hidden = this.tray.node.hidden = isEnded;
    this.tray.stopRecording();
    if (this.restart) this.restart.hidden = !isEnded;
    if (hadFocus) this.focus();
  }

  markUnread(isUnread: boolean): void {
    this.launcher.classList.toggle('unread', isUnread);
    this.launcher.setAttribute('aria-label', isUnread ? this.strings.unread : this.strings.open);
  }

  /** Puts back a message that was not sent, before whatever has been typed since. */
  restore(text: string, files: File[]): void {
    this.tray.add(files);
    this.input.value = `${text}\n${this.input.value}`.trim();
    this.fitInput();
  }

  private takeFiles(): void {
    const take = (event: Event, data: DataTransfer | null) => {
      if (!data?.files.length) return;
      event.preventDefault();
      this.tray.add(data.files);
    };
    this.input.before(this.tray.chooser());
    // Cells copied from a spreadsheet come both as text and as a picture.
    this.input.addEventListener('paste', (event) => {
      if (!event.clipboardData?.types.includes('text/html') || !event.clipboardData.getData('text/plain'))
        take(event, event.clipboardData);
    });
    this.host.addEventListener(
      'dragover',
      (event) => event.dataTransfer?.types.includes('Files') && event.preventDefault(),
    );
    this.host.addEventListener('drop', (event) => take(event, event.dataTransfer));
  }

  private askToRestart(restart: () => void): void {
    if (this.form.hidden) return restart();
    const { restartQuestion, restartYes, restartNo } = this.strings;
    const keep = button({ class: 'choice' }, () => (this.question.replaceChildren(), this.focus()), restartNo);
    this.question.replaceChildren(
      element('p', { role: 'alert' }, restartQuestion),
      button({ class: 'choice primary' }, restart, restartYes),
      keep,
    );
    keep.focus();
  }

  private mount({ language, color, theme = 'light', position = 'right' }: Look): void {
    const root = element('div', { class: 'root', lang: language, 'data-theme': theme, 'data-position': position });
    if (color && CSS.supports('color', color)) {
      root.style.setProperty('--accent', color);
      root.style.setProperty('--on-accent', inkOn(color));
    }
    root.append(this.launcher, this.dialog);
    // A sheet made this way also passes a page's Content-Security-Policy.
    const sheet = new CSSStyleSheet();
    sheet.replaceSync(styles);
    const shadow = this.host.attachShadow({ mode: 'open' });
    shadow.adoptedStyleSheets = [sheet];
    shadow.append(root);
  }

  private listen(): void {
    this.dialog.addEventListener('close', () => {
      this.tray.stopRecording();
      this.launcher.hidden = false;
      this.launcher.focus();
    });
    this.dialog.addEventListener('keydown', (event) => {
      event.stopPropagation(); // the page's shortcuts would take typing for commands
      if (event.isComposing) return;
      if (event.key === 'Escape') this.close();
      if (event.key !== 'Enter' || event.shiftKey || event.target !== this.input) return;
      event.preventDefault();
      this.form.requestSubmit();
    });
    this.input.addEventListener('input', () => this.fitInput());
    this.form.addEventListener('submit', (event) => {
      event.preventDefault();
      const text = this.input.value.trim();
      this.input.value = '';
      this.fitInput();
      const files = this.tray.take();
      if (text || files.length) this.events.onSubmit(text, files);
    });
  }

  private fitInput(): void {
    this.input.style.height = '';
    this.input.style.height = `${this.input.scrollHeight + 2}px`;
  }
}
