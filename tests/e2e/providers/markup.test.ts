// Reasoning and calls that a server leaves in the text of an answer.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { deltas, endStream, says, sendDelta } from '../support/model.ts';
import { gate } from '../support/wait.ts';
import { startTunedShop, texts } from './support.ts';

const { model, backend, server, talkWith } = await startTunedShop();
const described = '{"name": "get_order", "arguments": {"id": "42"}}';

for (const [name, content, shown = '', orders = 0] of [
  ['Hermes', `Looking.\n<tool_call>\n${described}\n</tool_call>`, 'Looking.', 1],
  ['two calls', `<tool_call>${described}</tool_call>\n<tool_call>${described}</tool_call>`, '', 2],
  ['a call that is never closed', `<tool_call>${described}`, '', 1],
  [
    'Qwen Coder',
    '<tool_call>\n<function=get_order>\n<parameter=id>\n42\n</parameter>\n</function>\n</tool_call>',
    '',
    1,
  ],
  ['GLM', '<tool_call>get_order\n<arg_key>id</arg_key>\n<arg_value>42</arg_value>\n</tool_call>', '', 1],
  ['Llama, in a tag', '<function=get_order>{"id": "42"}</function>', '', 1],
  ['Llama, bare', ' {"name": "get_order", "parameters": {"id": "42"}}', '', 1],
  ['Mistral, as a list', `[TOOL_CALLS] [${described}, ${described}]`, '', 2],
  ['Mistral, one by one', '[TOOL_CALLS]get_order[ARGS]{"id":"42"}'.repeat(2), '', 2],
  ['YandexGPT', '[TOOL_CALL_START]get_order\n{"id":"42"}', '', 1],
  [
    'DeepSeek',
    '<｜tool▁calls▁begin｜><｜tool▁call▁begin｜>get_order<｜tool▁sep｜>{"id":"42"}<｜tool▁call▁end｜><｜tool▁calls▁end｜>',
    '',
    1,
  ],
  ['gpt-oss, calling', '<|channel|>commentary to=functions.get_order <|constrain|>json<|message|>{"id":"42"}', '', 1],
  ['gpt-oss', '<|channel|>analysis<|message|>PRIVATE<|end|><|start|>assistant<|channel|>final<|message|>Hi', 'Hi'],
  ['a call that is only thought of', `<think><tool_call>${described}</tool_call></think>Hi`, 'Hi'],
  ['reasoning in the middle', 'Well, <think>PRIVATE</think>yes.</think><|im_end|>', 'Well, yes.'],
  ['Magistral', '[THINK]PRIVATE[/THINK]Hi', 'Hi'],
  ['JSON that is no call', '{"name": "Anna"}', '{"name": "Anna"}'],
  ['text that is like markup', '1 < 2, [TOO] <b>x</b> `</think>` <tool', '1 < 2, [TOO] <b>x</b> `</think>` <tool'],
] as [string, string, string?, number?][])
  test(`${name}: whole or letter by letter, the customer sees only the words`, async () => {
    const talk = await talkWith();
    for (const parts of [[content], [...content]]) {
      backend.requests.length = 0;
      model.script(says(...parts), says('Done'));
      const stream = await talk.stream('Hi');
      const said = texts((await stream.readUntil()).at(-1)!.data);
      assert.equal(stream.text, said.join(''));
      assert.deepEqual(
        said.map((text) => text.trim()),
        [shown, orders && 'Done'].filter(Boolean),
      );
      assert.deepEqual(
        backend.requests.map(({ url }) => url),
        Array(orders).fill('/orders/42'),
      );
    }
  });

test('a call in the text that is broken does not run, and one that was also parsed runs once', async () => {
  const talk = await talkWith();
  backend.requests.length = 0;
  model.script(says('<tool_call>{"name": "get_order", "arguments": {"id": </tool_call>'));
  assert.deepEqual(texts(await talk.say('Hi')), ['OK']);
  assert.deepEqual([backend.requests.length, 'error' in model.results[0]], [0, true]);
  const parsed = { tool_calls: [{ function: { name: 'get_order', arguments: '{"id":"42"}' } }] };
  model.script(deltas([{ content: `<tool_call>${described}</tool_call>` }, parsed]));
  await talk.say('Again');
  assert.equal(backend.requests.length, 1);
});

test('reasoning that no tag opens is in no message, and is not streamed once the model is known for it', async () => {
  const thinking = says('PRIVATE ', 'plan</th', 'ink>\n\nHi');
  const talk = await talkWith();
  model.script(thinking, thinking, says('No thought'));
  assert.deepEqual(texts(await talk.say('One')), ['Hi']);
  for (const expected of ['Hi', 'No thought']) {
    const stream = await talk.stream('More');
    await stream.readUntil();
    assert.equal(stream.text, expected);
  }
  assert.doesNotMatch(JSON.stringify([await talk.events(), model.requests]), /PRIVATE/);

  await talkWith();
  model.script(thinking);
  const messages = [{ role: 'user', content: 'Hi' }];
  const completion = await server.ok('POST', '/v1/chat/completions', { model: 'tuned', messages });
  assert.equal(completion.choices[0].message.content, 'Hi');
});

test('text is not held for a model that has not done so lately', async () => {
  const talk = await talkWith();
  model.script(says('PRIVATE</think>Hi'));
  for (let turn = 0; turn < 6; turn++) await talk.say('Hi');
  const seen = gate();
  model.script(async (response) => {
    sendDelta(response, { content: 'So 1 < 2' });
    await seen.opened;
    endStream(response);
  });
  const stream = await talk.stream('Now');
  await stream.readUntil('text.delta');
  assert.equal(stream.text, 'So 1 < 2');
  seen.open();
  await stream.readUntil();
});

test('content may come in parts, and a stream may end with the whole message again', async () => {
  const talk = await talkWith();
  const thinking = { type: 'thinking', thinking: [{ type: 'text', text: 'PRIVATE' }] };
  model.script((response) => {
    sendDelta(response, { content: [thinking, { type: 'text', text: '<think>PRIVATE</think>One ' }] });
    sendDelta(response, { content: { type: 'text', text: 'two' } });
    response.end(
      `data: ${JSON.stringify({ choices: [{ message: { content: 'One two' }, finish_reason: 'stop' }] })}\n\n`,
    );
  });
  assert.deepEqual(texts(await talk.say('Hi')), ['One two']);
});
