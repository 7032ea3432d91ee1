// SIPp, baresip, Kamailio and Asterisk. Each gets only numeric loopback addresses, and has its look-ups turned off.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { readdirSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { silence, wav } from '../support/audio.ts';
import type { Certificate } from '../support/backend.ts';
import { onCleanup, temporaryFolder } from '../support/cleanup.ts';
import { launch, root } from '../support/cli.ts';
import { until } from '../support/wait.ts';

const here = join(root, 'tests/e2e/sip');
const multiarch = process.arch === 'arm64' ? 'aarch64-linux-gnu' : 'x86_64-linux-gnu';

/** The first of four free ports, from below the range that the kernel hands out by itself. */
export async function freePorts(): Promise<number> {
  for (;;) {
    const first = 21000 + 4 * Math.floor(Math.random() * 2500);
    const servers = [0, 1, 2, 3].map((offset) => createServer().listen(first + offset, '127.0.0.1'));
    const results = await Promise.allSettled(servers.map((server) => once(server, 'listening')));
    await Promise.all(servers.map((server) => new Promise((resolve) => server.close(resolve))));
    if (results.every(({ status }) => status === 'fulfilled')) return first;
  }
}

function start(command: string, args: string[], env = {}) {
  const { child, output, exited } = launch(args, env, command);
  const stop = async () => {
    child.kill();
    await exited;
  };
  onCleanup(stop);
  const log = () => output.stdout + output.stderr;
  const prints = (pattern: RegExp) =>
    until(() => pattern.test(log())).catch(() => assert.fail(`${command} never printed ${pattern}:\n${log()}`));
  return { child, exited, stop, log, prints };
}

/** Resolves once every call of the scenario has gone as it says. */
export async function sipp(args: string[], port?: number): Promise<void> {
  const ports = await freePorts();
  const addresses = ['-i', '127.0.0.1', '-ci', '127.0.0.1', '-mi', '127.0.0.1', '-bind_local'];
  const own = ['-p', String(port ?? ports + 1), '-mp', String(ports), '-cp', String(ports + 3)];
  const { exited, log } = start('sipp', [
    ...args,
    ...addresses,
    ...own,
    '-nostdin',
    '-timeout',
    '60',
    '-timeout_error',
  ]);
  assert.equal(await exited, 0, log());
}

export const scenario = (name: string): string => join(here, 'sipp', `${name}.xml`);

export async function startKamailio({ key, cert }: Certificate) {
  const [port, folder] = [await freePorts(), temporaryFolder()];
  const libraries = (name: string) => join(root, 'build/deps', name, 'usr/lib', `${multiarch}/kamailio`);
  writeFileSync(join(folder, 'key.pem'), key);
  writeFileSync(join(folder, 'cert.pem'), cert);
  const names = {
    UDP_ADDRESS: `udp:127.0.0.1:${port}`,
    TCP_ADDRESS: `tcp:127.0.0.1:${port}`,
    TLS_ADDRESS: `tls:127.0.0.1:${port + 1}`,
    CERTIFICATE: `"${folder}/cert.pem"`,
    PRIVATE_KEY: `"${folder}/key.pem"`,
  };
  const modules = ['kamailio', 'kamailio-tls-modules'].map((name) => `${libraries(name)}/modules`).join(':');
  const args = ['-DD', '-E', '--atexit=no', '-m', '32', '-f', join(here, 'kamailio.cfg'), '-L', modules, '-Y', folder];
  args.push('-w', folder, ...Object.entries(names).flatMap(([name, value]) => ['-A', `${name}=${value}`]));
  const run = () =>
    start(join(root, 'build/deps/kamailio/usr/sbin/kamailio'), args, { LD_LIBRARY_PATH: libraries('kamailio') });
  let running = run();
  await running.prints(/Listening on/);
  return {
    host: `127.0.0.1:${port}`,
    tlsHost: `127.0.0.1:${port + 1}`,
    log: () => running.log(),
    stop: () => running.stop(),
    start: () => void (running = run()),
  };
}

/** A softphone that says this audio, and then nothing. What it hears goes into WAV files in its folder. */
export async function startBaresip(account: string, audio: Buffer, certificate: Certificate) {
  const [port, folder] = [await freePorts(), temporaryFolder()];
  const settings = {
    sip_listen: `127.0.0.1:${port}`,
    sip_certificate: join(folder, 'own.pem'),
    net_interface: '127.0.0.1',
    dns_server: `127.0.0.1:${port + 3}`,
    audio_source: `aufile,${folder}/voice.wav`,
    audio_player: 'aubridge,nowhere',
    audio_alert: 'aubridge,nowhere',
    audio_path: folder,
    snd_path: folder,
    module_path: '/usr/lib/baresip/modules',
  };
  const modules = ['stdio', 'g711', 'aufile', 'aubridge', 'sndfile', 'srtp'].map((name) => `module ${name}.so`);
  const lines = [...Object.entries(settings).map((pair) => pair.join(' ')), ...modules];
  writeFileSync(join(folder, 'config'), [...lines, 'module_tmp account.so', 'module_app menu.so', ''].join('\n'));
  writeFileSync(join(folder, 'accounts'), `${account}\n`);
  writeFileSync(join(folder, 'own.pem'), certificate.cert + certificate.key);
  writeFileSync(join(folder, 'voice.wav'), wav(Buffer.concat([audio, silence(120_000, 8000)]), 8000));
  const phone = start('stdbuf', ['-o0', 'baresip', '-4', '-f', folder]);
  await phone.prints(/baresip is ready/);
  return { ...phone, folder, port, type: (keys: string) => phone.child.stdin.write(keys) };
}

/** Runs from its own tree, with that Debian's libraries. `files` are those of /etc/asterisk. */
export async function startAsterisk(files: Record<string, string>) {
  const [tree, folder] = [join(root, 'build/deps/asterisk/usr'), temporaryFolder()];
  const libraries = join(tree, 'lib', multiarch);
  const places = ['etc', 'varlib', 'db', 'key', 'agi', 'spool', 'run', 'log', 'cache'];
  const directories = [
    ...places.map((name) => `ast${name}dir = ${folder}`),
    `astmoddir = ${libraries}/asterisk/modules`,
    `astdatadir = ${tree}/share/asterisk`,
  ];
  for (const [name, text] of Object.entries({
    ...files,
    'asterisk.conf': `[directories]\n${directories.join('\n')}\n`,
  }))
    writeFileSync(join(folder, name), text);
  const loader = readdirSync(libraries).find((name) => name.startsWith('ld-linux'))!;
  const program = [join(tree, 'sbin/asterisk'), '-f', '-n', '-vvv', '-C', join(folder, 'asterisk.conf')];
  const asterisk = start(join(libraries, loader), ['--library-path', `${libraries}:${tree}/lib`, ...program]);
  await asterisk.prints(/Asterisk Ready/);
  return asterisk;
}
