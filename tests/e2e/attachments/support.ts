// Sample files, and sending them as a client does.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Received } from '../support/backend.ts';
import { root } from '../support/cli.ts';
import type { Conversation, Headers } from '../support/client.ts';

/**
 * sideways.jpg is stored as 2400 by 1600, red on the left and blue on the right, with a note to turn it clockwise.
 * clear.png is clear on the left and blue on the right. Each voice.* is a second of 440 Hz.
 */
export const sample = (name: string, folder = 'attachments'): Buffer =>
  readFileSync(join(root, 'tests/data', folder, name));

export type File = [name: string, bytes?: Buffer, type?: string];

export function upload({ client, path }: Conversation, [name, bytes = sample(name), type]: File) {
  const headers: Headers = type ? { 'content-type': type } : {};
  return client.request('POST', `${path}/uploads?${new URLSearchParams({ name })}`, bytes, headers);
}

export async function uploadAll(talk: Conversation, ...files: File[]): Promise<string[]> {
  const ids = [];
  for (const file of files) ids.push((await upload(talk, file)).body.id);
  return ids;
}

export async function send(talk: Conversation, text: string | undefined, ...files: File[]) {
  return talk.client.ok('POST', `${talk.path}/messages`, { text, attachments: await uploadAll(talk, ...files) });
}

export async function download({ client, path }: Conversation, id: string) {
  const response = await client.send('GET', `${path}/attachments/${id}`);
  return { status: response.status, headers: response.headers, bytes: Buffer.from(await response.arrayBuffer()) };
}

export const lastFromUser = async (talk: Conversation) =>
  (await talk.read()).messages.findLast(({ role }: any) => role === 'user');

/** The addresses of the pictures in a request of Chat Completions. */
export const picturesIn = (request: any): string[] =>
  request.messages
    .flatMap(({ content }: any) => (Array.isArray(content) ? content : []))
    .flatMap(({ image_url }: any) => image_url?.url ?? []);

export function lastText(request: any): string {
  const { content } = request.messages.at(-1);
  return Array.isArray(content) ? content.at(-1).text : content;
}

export function jpegSize(base64: string): [width: number, height: number] {
  const jpeg = Buffer.from(base64.replace('data:image/jpeg;base64,', ''), 'base64');
  let at = 2;
  while (jpeg[at + 1] !== 0xc0) at += 2 + jpeg.readUInt16BE(at + 2);
  return [jpeg.readUInt16BE(at + 7), jpeg.readUInt16BE(at + 5)];
}

export const formOf = ({ bytes, headers }: Received): Promise<FormData> =>
  new Response(new Uint8Array(bytes), { headers: { 'content-type': headers['content-type']! } }).formData();

export const bytesOf = async (part: unknown): Promise<Buffer> => Buffer.from(await (part as Blob).arrayBuffer());
