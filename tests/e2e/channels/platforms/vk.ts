import assert from 'node:assert/strict';
import type { ServerResponse } from 'node:http';
import { type File, Platform, reply } from './platform.ts';

const fail = (response: ServerResponse, error_code: number, error_msg: string) =>
  reply(response, 200, { error: { error_code, error_msg } });

export class Vk extends Platform {
  readonly kind = 'vk';
  /** Changing it makes the long poll's key expire. */
  key = 'first';
  private count = 0;

  protected refuse(response: ServerResponse, trouble: 'busy' | 'blocked') {
    if (trouble === 'blocked') fail(response, 901, "Can't send messages for users without permission");
    else fail(response, 6, 'Too many requests per second');
  }

  private send(fields: any, response: ServerResponse) {
    assert.ok(fields.random_id > 0 && fields.random_id < 2 ** 31);
    if (this.sent.some(({ raw }) => raw.random_id === fields.random_id)) return { response: 1 };
    const rows = fields.keyboard ? JSON.parse(fields.keyboard).buttons : [];
    if (rows.length > 6 || rows.flat().length > 10) return fail(response, 911, 'Keyboard format is invalid');
    const sent = {
      chat: fields.peer_id ?? fields.peer_ids,
      text: fields.message ?? '',
      buttons: rows.flat().map(({ action }: any) => ({ text: action.label, data: action.payload })),
      file: fields.attachment && this.files[Number(fields.attachment.split('_')[1])],
      raw: fields,
    };
    this.deliver(response, sent, { response: ++this.count });
  }

  private async addServer(fields: any) {
    this.webhook = { url: fields.url, secret: fields.secret_key };
    assert.equal(await (await this.post({ type: 'confirmation', group_id: 7 })).text(), 'c0de');
    return { response: { server_id: 3 } };
  }

  protected async handle(url: URL, fields: any, response: ServerResponse) {
    if (url.pathname === '/poll') {
      if (fields.key !== this.key) return { failed: 2 };
      const updates = await this.poll(response, Number(fields.ts));
      return { ts: String(Number(fields.ts) + updates.length), updates };
    }
    if (url.pathname === '/upload')
      return fields.photo
        ? { server: 1, hash: 'h', photo: String(this.keep(fields.photo)) }
        : { file: String(this.keep(fields.file)) };
    if (fields.access_token !== this.token || this.isRevoked)
      return fail(response, 5, 'User authorization failed: invalid access_token (4).');
    switch (url.pathname.replace('/method/', '')) {
      case 'groups.getById':
        return { response: { groups: [{ id: 7, name: 'Shop', screen_name: 'shop_bot' }], profiles: [] } };
      case 'groups.getLongPollServer':
        return { response: { key: this.key, server: `${this.backend.url}/poll`, ts: String(this.updates.length) } };
      case 'groups.getCallbackServers':
        return { response: { count: 0, items: this.webhook ? [{ id: 3, url: this.webhook.url }] : [] } };
      case 'groups.getCallbackConfirmationCode':
        return { response: { code: 'c0de' } };
      case 'groups.addCallbackServer':
        return this.addServer(fields);
      case 'messages.send':
        return this.send(fields, response);
      case 'photos.getMessagesUploadServer':
      case 'docs.getMessagesUploadServer':
        return { response: { upload_url: `${this.backend.url}/upload` } };
      case 'photos.saveMessagesPhoto':
        return { response: [{ id: Number(fields.photo), owner_id: -7 }] };
      case 'docs.save':
        return { response: { type: 'doc', doc: { id: Number(fields.file), owner_id: -7 } } };
      case 'messages.setActivity':
        this.typingCount++;
        return { response: 1 };
      case 'groups.editCallbackServer':
      case 'groups.setCallbackSettings':
      case 'groups.setLongPollSettings':
        return { response: 1 };
      default:
        return fail(response, 3, 'Unknown method passed');
    }
  }

  post(update: object, secret = this.webhook!.secret) {
    return this.postJson({ ...update, secret });
  }

  private write(user: number, content: object, type = 'message_new') {
    const message = {
      id: ++this.count,
      conversation_message_id: this.count,
      out: 0,
      version: 1,
      date: this.writtenAt,
      from_id: user,
      peer_id: user,
      text: '',
      ...content,
    };
    const object = type === 'message_new' ? { message, client_info: {} } : message;
    return this.push({ type, event_id: `e${this.count}`, v: '5.199', group_id: 7, object });
  }

  say(user: number, text: string) {
    return this.write(user, { text });
  }

  open(user: number, ref: string) {
    return this.write(user, { text: 'Начать', payload: '{"command":"start"}', ref });
  }

  edit(user: number, text: string) {
    return this.write(user, { text }, 'message_edit');
  }

  press(user: number, payload: string) {
    return this.write(user, { text: 'the label', payload });
  }

  sendFile(user: number, file: File, text: string) {
    return this.write(user, {
      text,
      attachments: [{ type: 'doc', doc: { title: file.name, url: this.fileUrl(file) } }],
    });
  }

  sayInGroup(user: number, text: string) {
    return this.write(user, { text, peer_id: 2000000001 });
  }
}
