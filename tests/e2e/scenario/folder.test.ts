// A scenario's folder: on the command line as it is, and in the store.
import assert from 'node:assert/strict';
import { readFileSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { startBackend } from '../support/backend.ts';
import { temporaryFolder } from '../support/cleanup.ts';
import { beseda, root, writeProject } from '../support/cli.ts';
import { startServer } from '../support/server.ts';
import { bot, texts } from './support.ts';

const says = (text: string) => `\n    state: A\n        q!: *\n        a: ${text}`;
const jaicpFolder = (states: string, more = {}) => join(writeProject({}, bot('bot', states, more)), 'bot');

test('check, chat and test take a JAICP folder as it is', async () => {
  const folder = join(root, 'examples/pizzeria/pizzeria');
  const checked = await beseda(['check', folder]);
  assert.equal(checked.status, 0);
  assert.match(checked.stdout, /src\/order.sc:7: advice: .*add it to aliases/);
  assert.match((await beseda(['chat', folder], { input: 'меню\n' })).stdout, /\[Заказать\]\nУ нас есть: Маргарита/);
  assert.equal((await beseda(['test', folder])).stdout, '4 passed, 0 failed\n');
});

test('check names every fault with its file and line', async () => {
  const folder = jaicpFolder(`${says('{{ ( }}')}\n        q: (a\n        NoSuchBlock:`);
  const { status, stdout } = await beseda(['check', folder]);
  assert.equal(status, 1);
  assert.deepEqual(
    stdout.match(/^\S+(?= error)/gm),
    [4, 5, 6].map((line) => `${folder}/src/main.sc:${line}:`),
  );
  assert.doesNotMatch(stdout, /\/scenarios\//, 'a bare folder has no beseda.yaml to point into');
  const missing = await beseda(['check', writeProject({ scenarios: { bot: { path: 'nowhere' } } })]);
  assert.match(missing.stdout, /beseda.yaml:3: error: \/scenarios\/bot\/path: .*nowhere: No such file/);
});

test('check names what is accepted but has no effect', async () => {
  const states = `
    state: A
        a: one || html = "<b>one</b>", tts = "won"
        a: two || html = "", htmlEnabled = false
        script: $dialer.setNoInputTimeout(5000)
        script: $reactions.answer({value: 'three', html: '3'})
        TransferCallToOperator:
            then = /A
require: mail.js
    type = scriptEs6
    name = mail`;
  const module = { 'src/mail.js': '\nexport default () => $mail.send();' };
  const { status, stdout } = await beseda(['check', jaicpFolder(states, module)]);
  assert.equal(status, 0);
  const named = ['3: .*"html"', '6: .*html'];
  for (const advice of named) assert.match(stdout, new RegExp(`main.sc:${advice}`));
  assert.match(stdout, /mail.js:2: .*\$mail.send/);
  assert.doesNotMatch(stdout, /main.sc:[457]:|tts/);
});

test('an empty html or tts, as the editor of JAICP writes it, changes nothing', async () => {
  const folder = jaicpFolder(says('hi || html = "", tts = ""'));
  assert.equal((await beseda(['chat', folder], { input: 'x\n' })).stdout, 'hi\nhi\n');
});

test('a link may not lead out of the folder', async () => {
  const links: [string, string, number][] = [
    ['main.sc', 'same.sc', 0],
    ['../../bot-other/keys.json', 'keys.json', 1],
    ['../../bot-other', 'other', 1],
  ];
  for (const [target, name, expected] of links) {
    const folder = join(writeProject({}, { ...bot('bot', says('hi')), 'bot-other/keys.json': '{}' }), 'bot');
    symlinkSync(target, join(folder, 'src', name));
    const { status, stdout } = await beseda(['check', folder]);
    assert.deepEqual([status, stdout.includes(`src/${name} is a link that leads out`)], [expected, expected === 1]);
  }
});

test('each step of an XML test can pass and can fail', async () => {
  const states = `
    state: A
        q!: a
        event!: ping
        random:
            a: first
            a: second {{ $session.x }}{{ $request.data.y }} {{ $jsapi.dateForZone('UTC', 'yyyy') }}
        buttons:
            "B" -> ./B
        timeout: ./B || interval = 1 min
        state: B
            q: b
            a: {{ $http.get('http://api.example/\${id}', {query: {id: 7}}).data.n }}
    state: Two
        q!: two
        a: one
        a: two
    state: Restart
        q!: restart
        script: $reactions.newSession({message: 'two'})`;
  const mock = `<mockData><query>http://api.example/\${id}</query><parameters><id>7</id></parameters><response>{"n": 5}</response></mockData>`;
  const passing = [
    `<context var="session">{x: 1}</context><requestData>{"y": 2}</requestData><random>1</random><dateTime>2001-02-03 04:05:06</dateTime><event>ping</event><a class="A">second 12 2001</a>`,
    `${mock}<request>{query: "a"}</request><responseData field="replies[1].buttons">[{text:"B"}]</responseData><timeoutReply interval="60" targetState="/A/B"/><timeout/><a>5</a>`,
    `${mock}<state>A</state><q>b</q><a state="/A/B">5</a>`,
    `<q>restart</q><newSession message="two"/>`,
  ];
  const failing: [string, RegExp][] = [
    ['<q>a</q><a>other</a>', /expected "other", but got "first"/],
    ['<q>a</q><a state="/Two"/>', /expected state \/Two, but got \/A/],
    ['<q>a</q><a/><a/>', /one more reply/],
    ['<q>two</q><a>one</a>', /one more reply came/],
    ['<q>a</q><timeoutReply interval="5"/>', /5 seconds, but got 60/],
    ['<q>two</q><timeout/>', /no timer/],
    ['<q>a</q><responseData field="replies[1].buttons">[{text: "C"}]</responseData>', /expected \[/],
    ['<q>a</q><newSession/>', /no new session/],
    ['<q>a</q><q>b</q>', /TypeError.*has no <mockData>/],
    ['<q>zzz</q>', /no state handles the event noMatch/],
    ['<wait/>', /<wait> is not supported/],
  ];
  const cases = [...failing.map(([steps]) => steps), ...passing].map((steps) => `<test-case>${steps}</test-case>`);
  const tests = { 'test/all.xml': `<test>${cases.join('\n')}</test>`, 'test/broken.xml': '<test>\n</tset>' };
  const { status, stdout } = await beseda(['test', jaicpFolder(states, tests)]);
  const lines = stdout.trim().split('\n');
  for (const [index, [, message]] of failing.entries())
    assert.match(lines[index]!, new RegExp(`all.xml:${index + 1}: failed: .*${message.source}`));
  assert.match(lines.at(-2)!, /broken.xml:2: .*not valid XML/);
  assert.deepEqual([status, lines.at(-1)], [1, '4 passed, 12 failed']);
});

test('a test sends real requests only on request', async () => {
  const backend = await startBackend(() => ({ n: 1 }));
  const xml = '<test integration="true"><test-case><q>x</q><a>200</a></test-case></test>';
  const folder = writeProject(
    { settings: { allowed_networks: ['127.0.0.1'] }, scenarios: { bot: { path: 'bot/' } } },
    bot('bot', says(`{{ $http.get('${backend.url}').status }}`), { 'test/real.xml': xml }),
  );
  assert.match((await beseda(['test', folder])).stdout, /--real-http would send it/);
  assert.equal(backend.requests.length, 0);
  assert.equal((await beseda(['test', folder, '--real-http'])).stdout, '1 passed, 0 failed\n');
});

test("a YAML test does not send a script's write", async () => {
  const backend = await startBackend();
  const dialog = { agent: 'bot', tests: [{ name: 'posts', steps: [{ user: 'x', says: 'true' }] }] };
  const folder = writeProject(
    { settings: { allowed_networks: ['127.0.0.1'] }, scenarios: { bot: { path: 'bot' } } },
    { ...bot('bot', says(`{{ $http.post('${backend.url}').data.ok }}`)), 'tests/a.yaml': JSON.stringify(dialog) },
  );
  assert.equal((await beseda(['test', folder])).stdout, '1 passed, 0 failed\n');
  assert.deepEqual(backend.requests, []);
});

test('the folder is stored, edited through the API and exported', async () => {
  const server = await startServer({
    project: { scenarios: { bot: { path: 'bot' } } },
    files: bot('bot', says('old')),
  });
  const chat = await server.talkTo('bot');
  rmSync(join(server.folder!, 'bot'), { recursive: true });
  const path = `/v1/admin/files/${encodeURIComponent('bot/src/main.sc')}`;
  const refused = await server.request('PUT', path, `theme: /${says('{{ ( }}')}`);
  assert.deepEqual([refused.body.error.file, refused.body.error.line], ['bot/src/main.sc', 4]);
  assert.deepEqual(texts(await chat.say('x')), ['old']);
  await server.ok('PUT', path, `theme: /${says('new')}`);
  assert.deepEqual(texts(await chat.say('x')), ['new']);

  await server.stop();
  const exported = join(temporaryFolder(), 'out');
  assert.equal((await beseda(['export', exported, '--data', server.data])).status, 0);
  assert.equal((await beseda(['chat', exported, 'bot'], { input: 'x\n' })).stdout, 'new\nnew\n');
});

test('a server with no scenario loads no dictionary', async () => {
  const server = await startServer();
  assert.doesNotMatch(readFileSync(`/proc/${server.pid}/maps`, 'utf8'), /hunspell/);
});

test('no-break spaces count as spaces, but stay in answers and code', async () => {
  const states = `
    state: A
        q!: * good day *
        go!: /Next one
    state: Next one || noContext = true
        script: $temp.code = ' '.charCodeAt(0)
        a: 5 kg,{{ $temp.code }} `.replaceAll(' ', '\u00A0');
  const { stdout } = await beseda(['chat', jaicpFolder(states)], { input: 'good day\n' });
  assert.equal(stdout, '5\u00A0kg,160\n');
});

const withDictionary = (rows: string) =>
  jaicpFolder(
    `
    state: A
        q!: $entity<Menu>
        a: {{ Menu[$parseTree._Menu].value.name }}
require: menu.csv
    name = Menu
    var = Menu`,
    { 'src/menu.csv': rows },
  );

test("a dictionary's quoted cell may hold line breaks and semicolons", async () => {
  const rows = ['1;"tea', 'chai";"{', '  ""name"": ""Tea; hot""', '}";;', '2;"cola; coke";{name: "Cola"}'];
  const { stdout } = await beseda(['chat', withDictionary(rows.join('\r\n'))], { input: 'tea\nchai\ncola; coke\n' });
  assert.equal(stdout, 'Tea; hot\nTea; hot\nCola\n');
});

test('rows that share an id each keep their own value', async () => {
  const rows = ['1;tea;{name: "Tea"}', '1;cola;{name: "Cola"}', ';milk;{name: "Milk"}', ';juice;{name: "Juice"}'];
  const { stdout } = await beseda(['chat', withDictionary(rows.join('\n'))], { input: 'tea\ncola\nmilk\njuice\n' });
  assert.equal(stdout, 'Tea\nCola\nMilk\nJuice\n');
});

test("check names a dictionary's rows that would be lost", async () => {
  const rows = ['# Drinks; cold', '1;"tea\nchai";1', '1;green tea;1', ';cola;2', ';milk;3', '#N/A;juice;4'];
  const { stdout } = await beseda(['check', withDictionary(rows.join('\n'))]);
  assert.deepEqual(stdout.match(/menu.csv:\d+/g), ['menu.csv:6', 'menu.csv:7']);
  assert.match(stdout, /line 5 has the same id.*\n.*begins with # is a comment/);
});
