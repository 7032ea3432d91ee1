// A new user's first hour, on one install that starts empty. Each test goes on from the one before.
import assert from 'node:assert/strict';
import { startMock, text, tool } from '../mcp/mock.ts';
import { startBackend } from '../support/backend.ts';
import { calls, fails, says, startModel } from '../support/model.ts';
import { ownerKey, startServer } from '../support/server.ts';
import { add, group, save, say, transcript, waitForRefusal } from './agent.ts';
import { browserTest, openConsole, owner } from './browser.ts';

const [server, model, backend, mcp] = await Promise.all([
  startServer(),
  startModel(),
  startBackend(({ url }) => (url.startsWith('/callers') ? { name: 'Olga' } : { status: 'shipped' })),
  startMock('streamable', [tool('slots.find'), tool('slots.book'), tool('wipe')]),
]);
const stored = (path: string) => server.ok('GET', `/v1/admin/${path}`);

browserTest('the first run: an account, a model that is checked, a template, and a talk', async () => {
  const tab = await openConsole(server, '/', { user: null, timezoneId: 'Europe/London' });
  await tab.fill({ 'Owner’s key': ownerKey, 'Email or login': owner.login, Password: owner.password });
  await tab.fill({ 'Your name': owner.name });
  await tab.check('setup');
  await tab.click('Create the account');

  await tab.click(/^Another server/, 'radio');
  await tab.fill({ Address: model.config.base_url, 'API key': 'a-wrong-key', Model: 'scripted' });
  model.script(fails(401, 'Incorrect API key'));
  await tab.click('Test');
  await tab.see(/Incorrect API key/);
  await tab.fill({ 'API key': 'the-right-key' });
  await tab.click('Test');
  await tab.see('The model answers');
  await tab.check('start-model');
  await tab.fill({ Model: 'untried' });
  await tab.page.getByText('The model answers').waitFor({ state: 'detached' });
  await tab.fill({ Model: 'scripted' });
  await tab.click('Continue');

  await tab.fill({ Name: 'Reception' });
  await tab.check('start-template');
  await tab.click('Create and talk');
  await tab.see('Hello! How can I help?', transcript(tab));
  model.script(says('We open ', 'at nine.'));
  await say(tab, 'When do you open?', 'We open at nine.');
  assert.equal(model.backend.requests.at(-1)!.headers.authorization, 'Bearer the-right-key');
  assert.deepEqual(model.offered.sort(), ['end_call', 'transfer_to_human']);
  assert.deepEqual(await stored('settings'), { timezone: 'Europe/London', phone_region: 'GB' });
});

browserTest('an HTTP tool is added, tested and called; a built-in gets guidance', async () => {
  const tab = await openConsole(server, '/agents/reception/tools');
  await add(tab, 'Add a tool', 'HTTP API');
  await tab.fill({
    Name: 'Orders',
    'Function name': 'get_order_status',
    'When to call it': 'When asked about an order.',
    URL: `${backend.url}/orders/{order_id}`,
  });
  await group(tab, 'Parameters').getByText('JSON Schema').click();
  const parameters = {
    type: 'object',
    properties: { order_id: { type: 'string', minLength: 2 } },
    required: ['order_id'],
  };
  await tab.fill({ 'JSON Schema': JSON.stringify(parameters) });
  await group(tab, 'Parameters').getByText('Rows').click();
  assert.equal(await tab.field('Parameter').inputValue(), 'order_id');
  await tab.fill({ 'What it means': 'The number' });
  await tab.choose('Authentication', 'API key in a header');
  await tab.click('Add a header');
  await tab.fill({ Name: 'X-Api-Key', Value: 'shop-secret' }, group(tab, 'Secret headers'));
  await tab.check('tool-http');
  await save(tab, 'Create');
  assert.deepEqual((await stored('tools/orders')).functions.get_order_status.parameters, {
    ...parameters,
    properties: { order_id: { type: 'string', minLength: 2, description: 'The number' } },
  });

  await group(tab, 'Orders').getByRole('button', { name: 'Test' }).click();
  await tab.fill({ 'Arguments (JSON)': '{"order_id": "1042"}' });
  await tab.click('Call it');
  await tab.see(`GET ${backend.url}/orders/1042`, group(tab, 'Request'));
  await tab.see(/HTTP 200[^]*shipped/, group(tab, 'Reply'));
  assert.equal(backend.requests.at(-1)!.headers['x-api-key'], 'shop-secret');
  assert.doesNotMatch(await tab.page.content(), /shop-secret/);
  await tab.check('tool-test');
  await tab.click('Close');

  await tab.fill({ 'When to use it': 'Only when asked twice.' }, group(tab, 'Transfer to a person'));
  await tab.click(/^Return to the scenario/, 'switch');
  await tab.click('Add a parameter');
  await tab.fill({ 'State to return to': '/OrderConfirmed', Parameter: 'size' });
  await save(tab);
  assert.deepEqual((await stored('agents/reception')).builtins.back_to_original_project, {
    state: '/OrderConfirmed',
    custom_data: { type: 'object', properties: { size: { type: 'string' } }, required: ['size'] },
  });
  model.script(calls(['get_order_status', { order_id: '77' }]), says('It is on its way.'));
  await say(tab, 'Where is order 77?', 'It is on its way.');
  await transcript(tab).getByText('get_order_status').click();
  await tab.see('"order_id": "77"', group(tab, 'Arguments'));
  await tab.see('shipped', group(tab, 'Result'));
  assert.match(JSON.stringify(model.requests[0].tools), /Only when asked twice/);
  await tab.check('agent-tools');
});

browserTest('a call before the start feeds the greeting, and a personal tool is hidden from a guest', async () => {
  const tab = await openConsole(server, '/agents/reception/tools');
  await add(tab, 'Add a tool', 'HTTP API');
  await tab.fill({ Name: 'Callers', 'Function name': 'find_caller', URL: `${backend.url}/callers` });
  await tab.choose('Access', 'Known customers only');
  await tab.click('Add a server parameter');
  await tab.fill({ 'Server parameter': 'customer', 'Taken from': 'customer_id' });
  await save(tab, 'Create');
  await tab.choose('Functions that look the customer up', 'callers.find_caller');
  await tab.page.keyboard.press('Tab');
  await tab.click('Prompt', 'tab');
  await tab.fill({ Greeting: 'Hello, {{ call_parameters.name | default("guest") }}!' });
  await save(tab);

  model.script();
  await say(tab, 'Hi', 'OK');
  await tab.see('Hello, guest!', transcript(tab));
  assert.ok(!model.offered.includes('find_caller'));

  await tab.click('New conversation');
  await tab.page.getByText('A known customer').click();
  await tab.fill({ 'Customer ID': 'c7', 'Phone number': '+442079460000' });
  await say(tab, 'Hi', 'OK');
  await tab.see('Hello, Olga!', transcript(tab));
  assert.ok(model.offered.includes('find_caller'));
  assert.match(backend.requests.at(-1)!.url, /customer=c7/);
});

browserTest('a pasted OpenAPI document lists its operations, and only the ticked are offered', async () => {
  const tab = await openConsole(server, '/agents/reception/tools');
  tab.expectRefusal(400);
  await add(tab, 'Add a tool', 'OpenAPI');
  const paths = `paths:
  /employees:
    get:
      operationId: findEmployee
      description: Ищет сотрудника по фамилии.
      parameters: [{name: q, in: query, required: true, schema: {type: string}}]
    delete: {operationId: fire everybody, description: Увольняет всех.}
`;
  await tab.fill({ Name: 'Directory', 'OpenAPI document': `openapi: 3.0.0\n${paths}` });
  await tab.see(/server/, tab.top.getByRole('alert'));
  await tab.fill({ 'OpenAPI document': `openapi: 3.0.0\nservers: [{url: "${backend.url}"}]\n${paths}` });
  await tab.see('Operations: 2 of 2');
  await tab.click('All, with any added later', 'checkbox');
  await tab.click('Create');
  await tab.see('Tick at least one.', tab.top.getByRole('alert').first());
  await tab.click('findEmployee', 'checkbox');
  await tab.check('tool-openapi');
  await save(tab, 'Create');
  assert.deepEqual((await stored('tools/directory')).allow, ['findEmployee']);

  model.script(calls(['findEmployee', { q: 'Иванов' }]), says('Found him.'));
  await say(tab, 'Who is Ivanov?', 'Found him.');
  await tab.see('findEmployee', transcript(tab));
  assert.equal(decodeURI(backend.requests.at(-1)!.url), '/employees?q=Иванов');
  assert.ok(!model.offered.includes('fire_everybody'));
});

browserTest('an MCP server is connected with a token, and its tools are named or ticked', async () => {
  const tab = await openConsole(server, '/agents/reception/mcp');
  await tab.click('Add an MCP server');
  await tab.fill({ Name: 'Calendar', 'Server URL': mcp.config.url });
  await tab.choose('Transport', 'HTTP');
  await tab.choose('Authentication', 'Bearer token');
  await tab.fill({ Token: 'mcp-secret' });
  await tab.field('Allowed tools').pressSequentially('slots.find,wipe,');
  await tab.click('List the server’s tools');
  await tab.see('The server’s tools: 2 of 3');
  await tab.click('wipe', 'checkbox');
  await tab.click('slots.book', 'checkbox');
  await tab.check('tool-mcp');
  await save(tab, 'Create');
  assert.deepEqual((await stored('tools/calendar')).allow, ['slots.find', 'slots.book']);

  mcp.methods['tools/call'] = () => text('free at noon');
  model.script(calls(['slots_find']), says('Noon is free.'));
  await say(tab, 'Any slots?', 'Noon is free.');
  await transcript(tab).getByText('slots_find').click();
  await tab.see('free at noon', group(tab, 'Result'));
  assert.equal(mcp.messages.at(-1).request.headers.authorization, 'Bearer mcp-secret');
  assert.ok(!model.offered.includes('wipe'));

  await tab.go((await tab.page.getByRole('link', { name: /card$/ }).getAttribute('href'))!.slice(1));
  await tab.page.getByRole('tab', { name: 'Activity', selected: true }).waitFor();
  await tab.page.locator('summary', { hasText: 'slots_find' }).click();
  await tab.see('free at noon');
});

browserTest("the playground hands a customer's token to a tool that acts for the user", async () => {
  const tab = await openConsole(server, '/agents/reception/tools');
  await group(tab, 'Directory').getByRole('button', { name: 'Edit' }).click();
  await tab.choose('Authentication', /user/);
  await save(tab);
  await tab.page.getByText('A known customer').click();
  await tab.fill({ 'The user’s token': 'olgas-token' });
  model.script(calls(['findEmployee', { q: 'Петров' }]), says('Found him too.'));
  await say(tab, 'And Petrov?', 'Found him too.');
  assert.equal(backend.requests.at(-1)!.headers.authorization, 'Bearer olgas-token');
});

browserTest('a form starts from a template, gets a field, and is filled in live', async () => {
  const tab = await openConsole(server, '/agents');
  tab.expectRefusal(400);
  await tab.click('New agent');
  await tab.click(/^Blank/, 'radio');
  await tab.fill({ Name: 'Booking' });
  await tab.click('Create and talk');
  await tab.click('Form', 'tab');
  await tab.click(/^Collect answers/, 'switch');
  await add(tab, 'Fill in from a template', 'Booking');
  for (const name of ['date', 'time', 'wishes', 'name', 'phone'])
    await group(tab, name).getByRole('button', { name: 'Remove' }).click();
  await group(tab, 'guests').getByRole('button', { name: 'Edit' }).click();
  await tab.fill({ 'At least': '2', 'At most': '12' });
  await tab.click('Add a field');
  await tab.choose('Type', 'One of a list');
  await tab.field('Choices').pressSequentially('main,terrace,');
  await tab.fill({ Key: 'hall', 'What to find out': 'Which hall', 'Take without asking from': 'call_parameters.hall' });
  await tab.fill({ 'Skip if': 'gests > 8', 'Closing words': 'Booked, see you soon.' });
  await tab.click('Then end the conversation', 'switch');

  await tab.click('Prompt', 'tab');
  await tab.click('Save');
  await waitForRefusal(tab, tab.field('Skip if'));
  await tab.check('agent-form-refused');
  await tab.fill({ 'Skip if': 'guests > 8' });
  await save(tab);
  assert.deepEqual((await stored('agents/booking')).form, {
    fields: [
      { name: 'guests', type: 'integer', question: 'How many people are coming', required: true, min: 2, max: 12 },
      {
        name: 'hall',
        type: 'enum',
        values: ['main', 'terrace'],
        question: 'Which hall',
        required: true,
        from: 'call_parameters.hall',
        skip_if: 'guests > 8',
      },
    ],
    closing: 'Booked, see you soon.',
    end_call: true,
  });

  await tab.click('New conversation');
  model.script(
    calls(['save_answers', { answers: { guests: 4 }, next_field: 'hall', reply: 'Which hall?' }]),
    calls(['save_answers', { answers: { hall: 'terrace' } }]),
  );
  await say(tab, 'Four of us', 'Which hall?');
  await tab.see('guests: 4', group(tab, 'Form'));
  await tab.see('Partial', group(tab, 'Form'));
  await say(tab, 'The terrace', 'Booked, see you soon.');
  await tab.see('Complete', group(tab, 'Form'));
  await tab.field('Message').waitFor({ state: 'detached' });
});

browserTest('a route hands the conversation over, and is marked when its agent is off', async () => {
  const tab = await openConsole(server, '/agents/reception/handoffs');
  await tab.click('Add a route');
  await tab.choose('Hand over to', 'Booking');
  await tab.fill({ When: 'the caller wants a table', 'What it says then': 'One moment.' });
  await save(tab);
  model.script(calls(['transfer_to_booking']), says('For how many?'));
  await say(tab, 'A table, please', 'For how many?');
  await tab.see('One moment.', transcript(tab));
  await tab.see('Handed to Booking', transcript(tab));
  await tab.check('agent-handoffs');

  const diagram = tab.page.getByRole('region', { name: 'The whole line' });
  await diagram.getByRole('link', { name: 'Booking' }).click();
  await tab.page.getByRole('heading', { name: 'Booking' }).waitFor();
  await tab.click('Prompt', 'tab');
  await tab.click(/^The agent is active/, 'switch');
  await save(tab);
  await tab.go('/agents/reception/handoffs');
  await tab.see(/^Off$/, group(tab, 'Booking'));
  await tab.see(/^off$/, diagram);
  await say(tab, 'A table, please', 'OK');
  assert.ok(!model.offered.includes('transfer_to_booking'));
});

browserTest('a scenario switches to an agent, which returns to a state with what it has collected', async () => {
  const botId = '1000001-orders-1000001-Abc-1234';
  const tab = await openConsole(server, '/agents/reception');
  await tab.fill({ Prompt: 'Take an order in {{ custom_data.city }}.' });
  await save(tab);
  await tab.go('/scenarios');
  await tab.click('New scenario');
  await tab.fill({ Identifier: 'pizzeria' });
  await tab.click('Create');
  await tab.see('No problems found');
  await tab.click('Settings');
  const aliases = group(tab, 'Aliases for switchTo');
  await aliases.getByRole('button', { name: 'Add' }).click();
  await tab.fill({ Name: botId }, aliases);
  await tab.choose('Value', 'Reception');
  await save(tab);
  await tab.fill({
    'src/main.sc': `theme: /
    state: Pizza
        q!: * *пицц* *
        a: Передаю на кухню.
        script:
            $agentPlatform.switchTo("${botId}", { city: "Казань" });
    state: OrderConfirmed
        a: Заказ принят: {{ $request.data.size }}.
`,
  });
  await Promise.all([tab.page.waitForResponse(/sources$/), tab.click('Save')]);
  await tab.page.getByRole('button', { name: 'Discard' }).waitFor({ state: 'detached' });

  model.script(says('Какого размера?'), calls(['back_to_original_project', { custom_data: { size: 'большая' } }]));
  await say(tab, 'Хочу пиццу', 'Какого размера?');
  await tab.see('Handed to Reception', transcript(tab));
  assert.match(JSON.stringify(model.requests[0].messages), /Казань/);
  await say(tab, 'Большую', 'Заказ принят: большая.');

  await tab.click('Settings');
  await tab.click('Takes conversations', 'switch');
  await save(tab);
  await tab.go('/agents/reception/handoffs');
  await tab.click('Add a route');
  await tab.choose('Hand over to', 'pizzeria');
  await tab.see(/^Off$/, group(tab, 'pizzeria'));
});
