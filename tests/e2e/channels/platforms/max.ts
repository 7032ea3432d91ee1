import { createHmac } from 'node:crypto';
import type { ServerResponse } from 'node:http';
import type { Received } from '../../support/backend.ts';
import { type File, Platform, reply } from './platform.ts';

const person = (user_id: number) => ({ user_id, first_name: 'Anna', username: null, is_bot: false });

export class Max extends Platform {
  readonly kind = 'max';
  private count = 0;
  private unready = new Set<string>();

  protected refuse(response: ServerResponse, trouble: 'busy' | 'blocked') {
    if (trouble === 'blocked') reply(response, 403, { code: 'chat.denied', message: 'error.dialog.suspended' });
    else reply(response, 429, { code: 'too.many.requests', message: 'Too many requests' });
  }

  private send(fields: any, response: ServerResponse) {
    const { type, payload } = fields.attachments?.[0] ?? {};
    if (fields.text?.length > 4000) return reply(response, 400, { code: 'proto.payload', message: 'text: too long' });
    if (this.unready.delete(payload?.token))
      return reply(response, 400, {
        code: 'attachment.not.ready',
        message: 'errors.process.attachment.file.not.processed',
      });
    const buttons = type === 'inline_keyboard' ? payload.buttons.flat() : [];
    const sent = {
      chat: fields.chat_id,
      text: fields.text ?? '',
      buttons: buttons.map((button: any) => ({ text: button.text, data: button.payload })),
      file: payload?.token && this.files[Number(payload.token)],
      raw: fields,
    };
    this.deliver(response, sent, { message: { body: { mid: `mid.${++this.count}` } } });
  }

  protected async handle(url: URL, fields: any, response: ServerResponse, { method, headers }: Received) {
    if (url.pathname === '/upload') {
      const token = String(this.keep(fields.data));
      this.unready.add(token);
      return { token };
    }
    if (headers.authorization !== this.token || this.isRevoked)
      return reply(response, 401, { code: 'verify.token', message: 'Invalid access_token' });
    switch (`${method} ${url.pathname.replace(/-?\d+/, 'ID')}`) {
      case 'GET /me':
        return { user_id: 1, first_name: 'Shop', username: 'shop_bot', is_bot: true };
      case 'GET /updates': {
        const from = Number(fields.marker ?? 0);
        const updates = await this.poll(response, from);
        return { updates, marker: from + updates.length };
      }
      case 'POST /messages':
        return this.send(fields, response);
      case 'POST /uploads':
        return { url: `${this.backend.url}/upload` };
      case 'GET /subscriptions':
        return { subscriptions: this.webhook ? [{ url: this.webhook.url }] : [] };
      case 'POST /subscriptions':
        this.webhook = fields;
        break;
      case 'DELETE /subscriptions':
        if (fields.url === this.webhook?.url) this.webhook = undefined;
        break;
      case 'POST /chats/ID/actions':
        this.typingCount++;
        break;
      case 'POST /answers':
        break;
      default:
        return reply(response, 404, { code: 'method.not.found', message: 'Not found' });
    }
    return { success: true };
  }

  post(update: unknown, secret = this.webhook!.secret) {
    return this.postJson(update, { 'x-max-bot-api-secret': secret });
  }

  private message(user: number, body: object, recipient = { chat_id: user, chat_type: 'dialog' }) {
    return {
      sender: person(user),
      recipient,
      timestamp: this.writtenAt * 1000,
      body: { mid: `mid.${++this.count}`, seq: 1, text: '', ...body },
    };
  }

  private update(update_type: string, fields: object) {
    return this.push({ update_type, timestamp: ++this.count, ...fields });
  }

  say(user: number, text: string) {
    return this.update('message_created', { message: this.message(user, { text }) });
  }

  open(user: number, payload: string) {
    return this.update('bot_started', { chat_id: user, user: person(user), payload });
  }

  edit(user: number, text: string) {
    return this.update('message_edited', { message: this.message(user, { text }) });
  }

  press(user: number, payload: string) {
    const callback = { timestamp: 1, callback_id: `cb${++this.count}`, payload, user: person(user) };
    return this.update('message_callback', { callback, message: { ...this.message(user, {}), sender: person(1) } });
  }

  sendFile(user: number, file: File, text: string) {
    const attachment = {
      type: 'file',
      payload: { url: this.fileUrl(file), token: 't' },
      filename: file.name,
      size: file.bytes.length,
    };
    return this.update('message_created', { message: this.message(user, { text, attachments: [attachment] }) });
  }

  /** With no words of the user's own it may have no body, and so no id. */
  forward(user: number, text: string, attachments: object[] = []) {
    const link = { type: 'forward', message: { mid: `mid.${++this.count}`, text, attachments } };
    return this.update('message_created', { message: { ...this.message(user, {}), body: null, link } });
  }

  shareContact(user: number, number: string, key = this.token) {
    const vcf_info = `BEGIN:VCARD\r\nVERSION:3.0\r\nTEL;TYPE=cell:${number}\r\nFN:Anna\r\nEND:VCARD\r\n`;
    const payload = {
      vcf_info,
      max_info: person(user),
      hash: createHmac('sha256', key).update(vcf_info).digest('hex'),
    };
    return this.update('message_created', {
      message: this.message(user, { attachments: [{ type: 'contact', payload }] }),
    });
  }

  sayInGroup(user: number, text: string) {
    return this.update('message_created', {
      message: this.message(user, { text }, { chat_id: -100, chat_type: 'chat' }),
    });
  }
}
