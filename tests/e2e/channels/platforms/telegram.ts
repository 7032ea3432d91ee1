import type { ServerResponse } from 'node:http';
import { type File, Platform, reply } from './platform.ts';

const fail = (response: ServerResponse, error_code: number, description: string, more = {}) =>
  reply(response, error_code, { ok: false, error_code, description, ...more });

export class Telegram extends Platform {
  readonly kind = 'telegram';
  toasts: (string | undefined)[] = [];
  private count = 0;
  /** An offset is an index into updates, so that a repeated update can be polled too. */
  private confirmed = 0;
  private handedOut = 0;

  protected refuse(response: ServerResponse, trouble: 'busy' | 'blocked') {
    if (trouble === 'blocked') fail(response, 403, 'Forbidden: bot was blocked by the user');
    else fail(response, 429, 'Too Many Requests: retry after 1', { parameters: { retry_after: 1 } });
  }

  private async getUpdates(fields: any, response: ServerResponse) {
    if (this.webhook) return fail(response, 409, "Conflict: can't use getUpdates method while webhook is active");
    if (fields.offset > this.updates[this.handedOut - 1]?.update_id) this.confirmed = this.handedOut;
    const result = (await this.poll(response, this.confirmed)).slice(0, 100);
    if (!response.destroyed) this.handedOut = this.confirmed + result.length;
    return { ok: true, result };
  }

  private send(fields: any, response: ServerResponse) {
    const { text = '', reply_markup: markup = {}, entities = [] } = fields;
    const buttons = (markup.inline_keyboard ?? markup.keyboard ?? []).flat();
    if (text.length > 4096) return fail(response, 400, 'Bad Request: message is too long');
    if (entities.some(({ offset, length }: any) => !length || offset + length > text.length))
      return fail(response, 400, "Bad Request: can't parse entities");
    if (buttons.some((button: any) => Buffer.byteLength(button.callback_data ?? '') > 64))
      return fail(response, 400, 'Bad Request: BUTTON_DATA_INVALID');
    if (buttons.some((button: any) => button.url?.includes('localhost')))
      return fail(response, 400, 'Bad Request: inline keyboard button URL is invalid: Wrong HTTP URL');
    const sent = {
      chat: String(fields.chat_id),
      text,
      buttons: buttons.map((button: any) => ({ text: button.text, data: button.callback_data })),
      file: fields.photo ?? fields.document,
      raw: fields,
    };
    this.deliver(response, sent, {
      ok: true,
      result: { message_id: ++this.count, date: 1, chat: { id: fields.chat_id } },
    });
  }

  protected handle(url: URL, fields: any, response: ServerResponse) {
    const [, isFile, token, method] = /^(\/file)?\/bot([^/]+)\/(.+)$/.exec(url.pathname) ?? [];
    if (token !== this.token || this.isRevoked) return fail(response, 401, 'Unauthorized');
    if (isFile) return response.end(this.files[Number(method)]!.bytes);
    switch (method) {
      case 'getUpdates':
        return this.getUpdates(fields, response);
      case 'sendMessage':
      case 'sendPhoto':
      case 'sendDocument':
        return this.send(fields, response);
      case 'getMe':
        return { ok: true, result: { id: 1234567, is_bot: true, first_name: 'Shop', username: 'shop_bot' } };
      case 'getFile':
        return { ok: true, result: { file_id: fields.file_id, file_unique_id: 'u', file_path: fields.file_id } };
      case 'setWebhook':
        if (!fields.url.startsWith('https://'))
          return fail(response, 400, 'Bad Request: bad webhook: An HTTPS URL must be provided for webhook');
        this.webhook = { url: fields.url, secret: fields.secret_token };
        break;
      case 'deleteWebhook':
        this.webhook = undefined;
        break;
      case 'sendChatAction':
        this.typingCount++;
        break;
      case 'answerCallbackQuery':
        this.toasts.push(fields.text);
        break;
      case 'editMessageReplyMarkup':
        break;
      default:
        return fail(response, 404, 'Not Found');
    }
    return { ok: true, result: true };
  }

  post(update: unknown, secret = this.webhook!.secret) {
    return this.postJson(update, { 'x-telegram-bot-api-secret-token': secret });
  }

  private message(user: number, content: object) {
    const from = { id: user, is_bot: false, first_name: 'Anna', last_name: 'Lee', language_code: 'en' };
    return {
      message_id: ++this.count,
      date: this.writtenAt,
      from,
      chat: { id: user, type: 'private', first_name: 'Anna' },
      ...content,
    };
  }

  write(user: number, content: object, key = 'message') {
    return this.push({ [key]: this.message(user, content), update_id: ++this.count });
  }

  say(user: number, text: string) {
    return this.write(user, { text });
  }

  open(user: number, payload = '') {
    return this.say(user, `/start ${payload}`.trim());
  }

  edit(user: number, text: string) {
    return this.write(user, { text, edit_date: 2 }, 'edited_message');
  }

  press(user: number, data: string) {
    const message = this.message(user, {});
    const callback_query = { id: String(this.count), from: message.from, chat_instance: '1', message, data };
    return this.push({ callback_query, update_id: ++this.count });
  }

  sendFile(user: number, file: File, caption: string, more = {}) {
    const document = { file_id: String(this.keep(file)), file_unique_id: 'u', file_name: file.name };
    return this.write(user, { document, caption, ...more });
  }

  sayInGroup(user: number, text: string) {
    return this.write(user, { text, chat: { id: -100, type: 'supergroup', title: 'Club' } });
  }
}
