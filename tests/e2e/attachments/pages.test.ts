// Files between a visitor in the widget and an operator in the Inbox, in Chromium.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { openSite, startSite } from '../accounts/site.ts';
import { browserTest, openConsole } from '../console/browser.ts';
import { durationMs } from '../support/audio.ts';
import { startModel } from '../support/model.ts';
import { startServer } from '../support/server.ts';
import { startSpeech } from '../support/speech.ts';
import { sleep } from '../support/wait.ts';
import { picturesIn, sample } from './support.ts';

const [model, speech] = await Promise.all([startModel(), startSpeech()]);
const server = await startServer({
  project: {
    models: { main: model.config },
    speech: speech.config,
    agents: { shop: { model: 'main', greeting: 'Hello!' } },
  },
});
const file = (name: string, buffer = sample(name)) => ({ name, buffer, mimeType: '' });

/** In the page: the colour near each picture's top left and bottom right corners, rounded to none or full. */
const cornersOf = (addresses: string[]) =>
  Promise.all(
    addresses.map(async (address) => {
      const bytes = Uint8Array.from(atob(address.split(',')[1]!), (letter) => letter.charCodeAt(0));
      const context = new OffscreenCanvas(8, 8).getContext('2d')!;
      context.drawImage(await createImageBitmap(new Blob([bytes])), 0, 0, 8, 8);
      return [1, 6].map((at) =>
        context
          .getImageData(at, at, 1, 1)
          .data.slice(0, 3)
          .map((value) => value >> 7)
          .join(''),
      );
    }),
  );

browserTest('a visitor sends photos and a voice note, and an operator answers with a file', async () => {
  const { started, path } = await server.talkTo('shop');
  const visitor = await openSite(server, await startSite(server.url, { token: started.token, 'voice-notes': 'on' }));
  const { page } = visitor;
  await page.getByRole('button', { name: /^Open the chat/ }).click();
  const chooser = page.waitForEvent('filechooser');
  await visitor.press('Attach a file');
  await (
    await chooser
  ).setFiles([file('sideways.jpg'), file('small.gif'), file('clear.png'), file('empty', Buffer.of())]);
  await visitor.see('empty: the file is empty');
  await visitor.press('Remove: small.gif');
  await visitor.check('widget with files to send');
  await visitor.say('It came like this');
  await visitor.see('OK', visitor.log);
  await visitor.log.getByRole('img', { name: 'sideways.jpg' }).waitFor();
  assert.deepEqual((await page.evaluate(cornersOf, picturesIn(model.requests[0]))).join(' '), '100,001 111,001');

  speech.script('I want my money back');
  await visitor.press('Record a voice note');
  await visitor.see('Recording.');
  await sleep(1000);
  await visitor.press('Record a voice note');
  await page.getByRole('button', { name: 'Remove: voice.webm' }).waitFor();
  await visitor.press('Send');
  await visitor.see('I want my money back', visitor.log);
  assert.ok(durationMs(speech.heard[0]!.audio) > 100);
  assert.equal(await page.locator('.outgoing > *').count(), 0);

  const tab = await openConsole(server, `/inbox/${started.id}`);
  await tab.click('Take over');
  const choosing = tab.page.waitForEvent('filechooser');
  await tab.click('Attach a file');
  await (await choosing).setFiles(file('label.pdf', sample('prices.pdf', 'documents')));
  await tab.see('the text is its transcript');
  await tab.page.getByRole('img', { name: 'sideways.jpg' }).evaluate((image: HTMLImageElement) => image.decode());
  await tab.check('inbox with files');
  await tab.click('Send');

  await page.bringToFront();
  const saving = page.waitForEvent('download');
  await visitor.press('label.pdf');
  assert.ok(readFileSync(await (await saving).path()).equals(sample('prices.pdf', 'documents')));
  await visitor.check('widget with files');
  assert.deepEqual(visitor.faults, []);

  await tab.go(path.replace('/v1', ''));
  await tab.page.getByRole('link', { name: 'label.pdf' }).waitFor();
});
