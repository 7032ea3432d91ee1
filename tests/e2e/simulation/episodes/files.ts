// Errands that come with a file.
import { download, type File, sample, upload } from '../../attachments/support.ts';
import type { Visit } from '../visit.ts';

export async function attachesAFileAndClicksTwice(visit: Visit) {
  const text = `Order cake R${visit.newNumber()}`;
  const [name, bytes] = (
    visit.dice.user.oneIn(4)
      ? ['cake.png', sample('clear.png')]
      : ['wishes.txt', Buffer.from(`No nuts, for ${visit.name}`)]
  ) satisfies File;
  const uploaded = await upload(visit.talk, [name, bytes]);
  if (uploaded.status !== 201) {
    visit.checkEqual('an upload is refused only after the end', uploaded.body.error.code, 'conversation_ended');
    return;
  }
  const { client, path } = visit.talk;
  const send = () =>
    client.request('POST', `${path}/messages`, { text, attachments: [uploaded.body.id] }, { 'idempotency-key': text });
  const { isAccepted } = await visit.say(text, async () => {
    const replies = await Promise.all([send(), send()]);
    return replies.find(({ status }) => status !== 409) ?? replies[0];
  });
  if (!isAccepted) return;
  const { attachments } = (await visit.read()).messages.find((message: any) => message.text === text);
  visit.checkEqual(
    'a message has its file once',
    attachments.map((file: any) => file.name),
    [name],
  );
  visit.check('a file comes back as it was sent', (await download(visit.talk, attachments[0].id)).bytes.equals(bytes));
}
