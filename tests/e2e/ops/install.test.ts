// An installed program, far from the checkout. scripts/clean_root.sh names one of its own in BESEDA_INSTALLED.
import assert from 'node:assert/strict';
import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, existsSync, mkdirSync, readdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { needsModel, sample } from '../knowledge/support.ts';
import { startPeer } from '../sip/peer.ts';
import { onCleanup, temporaryFolder } from '../support/cleanup.ts';
import { root } from '../support/cli.ts';
import { Client } from '../support/client.ts';
import { calls, says, startModel } from '../support/model.ts';
import { startSpeech } from '../support/speech.ts';
import { until } from '../support/wait.ts';

function installAndMove(): string {
  const [first, second] = [join(temporaryFolder(), 'first'), join(temporaryFolder(), 'новое место')];
  execFileSync('cmake', ['--install', join(root, 'build/sanitize'), '--prefix', first]);
  renameSync(first, second);
  return second;
}

const prefix = process.env.BESEDA_INSTALLED ? undefined : installAndMove();
const program = process.env.BESEDA_INSTALLED ?? join(prefix!, 'bin/beseda');
const skip = !prefix && 'the program is in another root';
const run = (cwd: string, ...args: string[]) => spawnSync(program, args, { cwd, encoding: 'utf8' });

/** One that the program may write to, whoever it runs as. */
function openFolder(): string {
  const folder = temporaryFolder();
  chmodSync(folder, 0o777);
  return folder;
}

test('init, then serve, runs the main job with DuckDB, the console and SIP', async () => {
  const [folder, model] = [openFolder(), await startModel()];
  assert.match(run(folder, 'init').stdout, /beseda serve/);
  const env = { PATH: process.env.PATH, OPENAI_BASE_URL: model.config.base_url };
  const child = spawn(program, ['serve', '--listen', '127.0.0.1:0', '--sip', '127.0.0.1:0'], { cwd: folder, env });
  let output = '';
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (text) => (output += text));
  const exited = once(child, 'close');
  onCleanup(async () => {
    child.kill();
    assert.equal((await exited)[0], 0, output);
  });
  const url = await until(() => {
    assert.equal(child.exitCode, null, output);
    return /listening on (http\S+)/.exec(output)?.[1];
  });
  const owner = new Client(() => url, /shown only this once: (\S+)/.exec(output)![1]);

  model.script(calls(['query_catalog', { sql: "SELECT stock FROM catalog WHERE name = 'Samovar'" }]), says('Two.'));
  assert.equal((await (await owner.talkTo('shop')).say('Any samovars?')).messages[0].text, 'Two.');
  assert.deepEqual(model.results[0].rows, [[2]]);

  const page = await owner.as().request('GET', '/');
  const script = new URL(/<script[^>]* src="([^"]+)"/.exec(page.text)![1]!, `${url}/`).pathname;
  assert.ok((await owner.as().request('GET', script)).text.length > 10_000);

  const [speech, peer] = await Promise.all([startSpeech(), startPeer()]);
  for (const [name, config] of Object.entries(speech.config)) await owner.ok('PUT', `/v1/admin/speech/${name}`, config);
  await owner.ok('PUT', '/v1/admin/agents/line', {
    model: 'main',
    greeting: 'Hi.',
    voice: { stt: 'ears', tts: 'mouth' },
  });
  await owner.ok('PUT', '/v1/admin/trunks/main', { host: peer.host, numbers: { '+74951112233': 'line' } });
  const { sip_address } = await until(async () => {
    const states = await owner.ok('GET', '/v1/admin/trunk-states');
    return states.trunks[0]?.state === 'ready' && states;
  });
  peer.target = Number(sip_address.split(':')[1]);
  const leg = await peer.call('+74951112233');
  await until(() => leg.rtp.soundMs > 0, 'the greeting');
  assert.equal((await leg.request('BYE')).status, 200);
});

test('the libraries that are loaded on first use are there', () => {
  const folder = openFolder();
  const field = '{name: phone, type: phone, question: A number}';
  writeFileSync(
    join(folder, 'beseda.yaml'),
    `models: {main: {base_url: "http://127.0.0.1:9/v1", model: any}}
settings: {phone_region: RU, timezone: Europe/Moscow}
agents: {booking: {model: main, prompt: Book., form: {fields: [${field}]}}}
scenarios: {bot: {path: bot/}}`,
  );
  mkdirSync(join(folder, 'bot/src'), { recursive: true });
  writeFileSync(join(folder, 'bot/chatbot.yaml'), 'entryPoint: main.sc');
  writeFileSync(
    join(folder, 'bot/src/main.sc'),
    'theme: /\n    state: Pizza\n        q!: * ~пицца *\n        a: Несём!\n',
  );
  const chat = spawnSync(program, ['chat', '.', 'bot'], { cwd: folder, encoding: 'utf8', input: 'хочу пиццу\n' });
  assert.match(chat.stdout, /Несём!/, chat.stderr);
});

test('the reader of documents is there, and so is the embedding model if the build had it', () => {
  const folder = openFolder();
  writeFileSync(join(folder, 'beseda.yaml'), 'tools: {faq: {kind: knowledge, files: [prices.pdf]}}');
  writeFileSync(join(folder, 'prices.pdf'), sample('prices.pdf'));
  const query = needsModel.skip ? 'МРТ' : 'brain scan';
  const { stdout, stderr } = run(folder, 'tools', 'call', '.', 'search_faq', JSON.stringify({ query }));
  assert.match(stdout, /МРТ головного мозга/, stderr);
});

test('init writes over nothing, and says why it cannot write', () => {
  const folder = openFolder();
  writeFileSync(join(folder, 'catalog.csv'), 'mine');
  assert.match(run(folder, 'init').stderr, /catalog.csv exists/);
  assert.deepEqual(readdirSync(folder), ['catalog.csv']);
  assert.match(run(folder, 'init', 'catalog.csv/shop').stderr, /Not a directory/);
  assert.equal(run(folder, 'init', 'мой магазин').status, 0);
  assert.equal(run(folder, 'check', 'мой магазин').status, 0);
});

test("the starter's commented tool is right too", () => {
  const folder = openFolder();
  run(folder, 'init');
  const text = readFileSync(join(folder, 'beseda.yaml'), 'utf8');
  writeFileSync(join(folder, 'beseda.yaml'), text.replace(/^ {2}# (?!To )/gm, '  '));
  assert.match(run(folder, 'tools', 'list', '.').stdout, /my_orders/);
});

const needsRoot = skip || (process.getuid!() !== 0 && 'only root can do this harm');
test("root leaves no file in a store that is another user's, but may back it up", { skip: needsRoot }, () => {
  const folder = openFolder();
  run(folder, 'init');
  assert.equal(run(folder, 'apply', '.').status, 0);
  mkdirSync(join(folder, 'empty'));
  execFileSync('chown', ['-R', 'nobody', 'data', 'empty'], { cwd: folder });
  assert.equal(run(folder, 'backup', 'copy').status, 0);
  for (const words of [['rotate-key'], ['apply', '.'], ['restore', 'copy', '--data', 'empty']])
    assert.match(run(folder, ...words).stderr, /belongs to nobody.*sudo -u nobody beseda/);
  assert.equal(String(execFileSync('find', ['data', 'empty', '-user', 'root'], { cwd: folder })), '');
});

test('the licences of the works inside come with it', { skip }, () => {
  const documents = join(prefix!, 'share/doc/beseda');
  const names = readFileSync(join(documents, 'third-party.txt'), 'utf8').match(/licenses\/\S+/g)!;
  for (const name of names) assert.ok(existsSync(join(documents, name)), name);
  const bundled = readFileSync(join(documents, 'licenses/console.md'), 'utf8');
  for (const work of [/^## react /m, /^## @mantine\/core /m, /SIL Open Font License/]) assert.match(bundled, work);
});

test('the man page and the completion know every command and option', { skip }, () => {
  const manual = spawnSync('man', ['--warnings', '--no-hyphenation', '-M', join(prefix!, 'share/man'), 'beseda'], {
    encoding: 'utf8',
  });
  assert.equal(manual.stderr, '');
  const complete = (...words: string[]) => {
    const script = 'source "$0"; COMP_WORDS=(beseda "$@") COMP_CWORD=$#; _beseda; echo "${COMPREPLY[@]}"';
    const file = join(prefix!, 'share/bash-completion/completions/beseda');
    return execFileSync('bash', ['-c', script, file, ...words], { encoding: 'utf8' })
      .trim()
      .split(' ');
  };
  const commands = [...run(root, '--help').stdout.matchAll(/^ {2}(?!beseda)([a-z-]+) /gm)].map(([, name]) => name!);
  assert.deepEqual(complete(''), commands);
  assert.deepEqual(complete('tools', ''), ['list', 'call']);
  for (const command of commands) {
    const options =
      run(root, command, '--help')
        .stdout.split('Options:')[1]
        ?.match(/(?<=^ {2})--[a-z-]+/gm) ?? [];
    assert.deepEqual(complete(command, '--'), ['--help', ...options]);
    for (const words of [`beseda ${command}`, ...options]) assert.ok(manual.stdout.includes(words), words);
  }
});

test('DuckDB comes from beside the program, and from nowhere else', { skip }, () => {
  const folder = openFolder();
  run(folder, 'init');
  renameSync(join(prefix!, 'lib'), join(prefix!, 'hidden'));
  assert.match(run(folder, 'check', '.').stdout, /cannot load DuckDB/);
});
