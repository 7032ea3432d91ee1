// The "client" that the conformance suite starts with a server's URL: it has `beseda tools` list and call what is there.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';

const { BESEDA_BINARY: binary, PROJECT_FOLDER: folder, MCP_CONFORMANCE_CONTEXT: context } = process.env;

function tools(verb: string, ...args: string[]) {
  const { stdout, stderr } = spawnSync(binary!, ['tools', verb, folder!, ...args], { encoding: 'utf8' });
  assert.ok(!/Sanitizer|runtime error:/.test(stderr), stderr);
  return JSON.parse(stdout);
}

// One scenario passes null for a boolean, which Beseda would otherwise refuse before sending it.
const functions = { test_custom_headers_null: { parameters: { type: 'object' } } };
writeFileSync(
  join(folder!, 'beseda.yaml'),
  JSON.stringify({ tools: { suite: { kind: 'mcp', url: process.argv.at(-1), functions } } }),
);
const listed: { name: string; parameters: any }[] = tools('list', '--json');

const focal = listed.find(({ name }) => name === 'json_schema_2020_12_tool');
const samples: Record<string, unknown> = { string: 'text', number: 2, object: focal?.parameters };
const sampleCall = ({ name, parameters: { required = [], properties } }: any) => ({
  name,
  arguments: Object.fromEntries(required.map((key: string) => [key, samples[properties[key].type]])),
});
for (const call of JSON.parse(context ?? '{}').toolCalls ?? listed.filter((tool) => tool !== focal).map(sampleCall)) {
  const outcome = tools('call', call.name, JSON.stringify(call.arguments));
  assert.ok(outcome.ok, JSON.stringify(outcome));
}
