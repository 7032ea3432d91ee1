// The files that the visitor has chosen or recorded, and not sent yet.
import { button, element, icon } from './dom.ts';
import type { Strings } from './strings.ts';

const maxFiles = 10;
const maxBytes = 20 * 1024 * 1024;
const maxRecordingMs = 10 * 60_000;

export class Tray {
  readonly node = element('div', { class: 'tray' });
  private files: File[] = [];
  private recorder?: MediaRecorder;

  constructor(
    private readonly strings: Strings,
    private readonly setStatus: (text?: string) => void,
    private readonly focus: () => void,
  ) {}

  add(files: Iterable<File>): void {
    for (const file of files) {
      if (!file.size || file.size > maxBytes) this.setStatus(`${file.name}: ${this.strings.badSize}`);
      else if (this.files.length === maxFiles) this.setStatus(this.strings.tooManyFiles);
      else this.files.push(file);
    }
    const chip = (file: File) => {
      const remove = () => (this.files.splice(this.files.indexOf(file), 1), this.add([]), this.focus());
      const label = `${this.strings.remove}: ${file.name}`;
      return button({ class: 'chip', 'aria-label': label }, remove, element('span', {}, file.name), icon('close'));
    };
    this.node.replaceChildren(...this.files.map(chip));
  }

  take(): File[] {
    this.node.replaceChildren();
    return this.files.splice(0);
  }

  chooser(): HTMLElement {
    const input = element('input', { type: 'file', multiple: '' });
    input.onchange = () => {
      this.setStatus();
      this.add(input.files ?? []);
      input.value = '';
      this.focus();
    };
    const { attach } = this.strings;
    return button({ class: 'tool', 'aria-label': attach, title: attach }, () => input.click(), icon('attach'));
  }

  recordButton(): HTMLElement {
    const { record } = this.strings;
    const toggle = () =>
      this.recorder
        ? this.stopRecording()
        : void this.record(node).catch(() => this.setStatus(this.strings.noMicrophone));
    const attributes = { class: 'tool', 'aria-label': record, title: record, 'aria-pressed': 'false' };
    const node = button(attributes, toggle, icon('microphone'));
    return node;
  }

  stopRecording(): void {
    this.recorder?.stop();
  }

  private async record(node: HTMLButtonElement): Promise<void> {
    node.disabled = true;
    const stream = await navigator.mediaDevices.getUserMedia({ audio: true }).finally(() => (node.disabled = false));
    const recorder = (this.recorder = new MediaRecorder(stream));
    const limit = setTimeout(() => recorder.stop(), maxRecordingMs);
    recorder.ondataavailable = ({ data }) => {
      clearTimeout(limit);
      for (const track of stream.getTracks()) track.stop();
      this.recorder = undefined;
      node.setAttribute('aria-pressed', 'false');
      this.setStatus();
      this.add([new File([data], `voice.${/\/(\w+)/.exec(data.type)?.[1] ?? 'webm'}`, { type: data.type })]);
    };
    recorder.start();
    node.setAttribute('aria-pressed', 'true');
    this.setStatus(this.strings.recording);
  }
}
