import assert from 'node:assert/strict';
import { browserTest, openConsole, owner, type Tab } from '../console/browser.ts';
import { startShop } from '../support/shop.ts';
import { gate, until } from '../support/wait.ts';
import { openSite, serveSite } from './site.ts';
import { password, signIn, trySignIn } from './support.ts';

const { server } = await startShop({ agent: { greeting: 'Hello!' } });
const markup = '<img src=x onerror=alert(1)>';
const rowOf = (tab: Tab, text: string) => tab.page.getByRole('row').filter({ hasText: text });
const dialogGone = (tab: Tab) => tab.page.getByRole('dialog').waitFor({ state: 'detached' });

browserTest('an owner adds, changes and removes a user, and the audit trail tells of it', async () => {
  const tab = await openConsole(server, '/users');
  tab.expectRefusal(409);
  await tab.click('Add a user');
  await tab.fill({ Name: markup, 'Email or login': owner.login.toUpperCase(), Password: password });
  await tab.click('Add');
  await tab.see('has this login already');
  await tab.check('users-add');
  await tab.fill({ 'Email or login': 'olga' });
  await tab.click('Add');
  await tab.see(markup, rowOf(tab, 'olga'));
  assert.equal((await signIn(server, { login: 'olga' })).session.user.role, 'operator');

  await dialogGone(tab);
  await tab.click('Edit olga');
  await tab.fill({ Name: 'Olga', 'New password': 'another long password' });
  await tab.click('Editor', 'radio');
  await tab.click('Save');
  await dialogGone(tab);
  await tab.see('Editor', rowOf(tab, 'olga'));
  await tab.check('users');
  assert.equal((await trySignIn(server, { login: 'olga', password: 'another long password' })).status, 200);

  await tab.click(`Edit ${owner.login}`);
  await tab.click('Operator', 'radio');
  await tab.click('Save');
  await tab.see('the last owner');
  await tab.page.keyboard.press('Escape');
  await dialogGone(tab);
  await tab.click('Delete olga');
  await tab.page.getByRole('dialog').getByRole('button', { name: 'Delete' }).click();
  await rowOf(tab, 'olga').waitFor({ state: 'detached' });

  for (let count = 0; count < 50; count++) await server.newKey({ type: 'secret' });
  await tab.go('/audit');
  await tab.click('Show older');
  await tab.see('Removed a user', rowOf(tab, 'User: olga'));
  await tab.fill({ Search: 'users/o' });
  const actions = () => tab.page.locator('td:nth-child(3)').allTextContents();
  await until(
    async () => String(await actions()) === 'Removed a user,Signed in,Changed a user,Signed in,Added a user',
    'her entries',
  );
  await tab.check('audit');
});

browserTest("a workspace's link leads to signing in, even where the default one has no user", async () => {
  const { server: bare } = await startShop();
  await bare.ok('POST', '/v1/admin/workspaces', { id: 'acme', owner: { login: 'ivan', password } });
  const tab = await openSite(bare, `${bare.url}/?workspace=acme`);
  await tab.fill({ 'Email or login': 'ivan', Password: password });
  await tab.click('Sign in');
  await tab.see('Owner · acme');
  await tab.page.context().close();
});

browserTest('a workspace is added; its owner signs in by its link and changes their password', async () => {
  const tab = await openConsole(server, '/workspaces');
  tab.expectRefusal(400);
  await tab.click('Add a workspace');
  await tab.fill({
    Name: 'Acme',
    Id: 'acme',
    'Private networks': 'office',
    'Email or login': 'ivan',
    Password: password,
  });
  await tab.click('Add');
  await tab.see('must be an IP address');
  await tab.check('workspaces-add');
  await tab.fill({ 'Private networks': '10.1.0.0/16, 10.2.0.7' });
  await tab.click('Add');
  await dialogGone(tab);
  const link = await rowOf(tab, '10.1.0.0/16, 10.2.0.7').locator('pre').innerText();
  await tab.check('workspaces');

  const tenant = await openConsole(server, '/', { user: null });
  tenant.expectRefusal(400);
  await tenant.page.goto(`${link}#/users`);
  await tenant.fill({ 'Email or login': 'ivan', Password: password });
  await tenant.click('Sign in');
  await rowOf(tenant, 'ivan').waitFor();
  assert.equal(await rowOf(tenant, owner.login).count(), 0);
  assert.equal(await tenant.page.getByRole('link', { name: 'Workspaces' }).count(), 0);
  await tenant.click(/Owner · Acme/);
  await tenant.click('Change password', 'menuitem');
  await tenant.fill({ 'Current password': 'not this one', 'New password': 'known only to Ivan' });
  await tenant.click('Change password');
  await tenant.see('not the current password');
  await tenant.fill({ 'Current password': password });
  await tenant.click('Change password');
  await tenant.see(/^Saved$/);
  await signIn(server, { workspace: 'acme', login: 'ivan', password: 'known only to Ivan' });
});

browserTest("the widget's tag, pasted into a page, gives a chat", async () => {
  let tag = '';
  const site = await serveSite(server.url, () => tag);
  const tab = await openConsole(server, '/widget');
  const title = `"Tea" & ${markup}`;
  await tab.fill({ 'Site’s address': `${site}/contacts`, Title: title });
  await tab.click('Make a key');
  await tab.see('Copy it now');
  await tab.check('widget-page');
  tag = await tab.page.locator('pre').innerText();
  const { agents, origins } = (await server.ok('GET', '/v1/admin/keys')).items.at(-1);
  assert.deepEqual([agents, origins], [['shop'], [site]]);
  const visitor = await openSite(server, site);
  await visitor.press('Open the chat');
  await visitor.see('Hello!');
  await visitor.see(title);
  await visitor.page.context().close();
});

browserTest('each page in Russian, dark and narrow; and a workspace is removed', async () => {
  const tab = await openConsole(server, '/users', { locale: 'ru-RU', colorScheme: 'dark' });
  const pages = { users: 'Владелец', audit: 'Создание ключа', widget: 'Внешний вид', workspaces: '10.2.0.7' };
  for (const [name, text] of Object.entries(pages)) {
    await tab.go(`/${name}`);
    await tab.see(text, tab.page.getByRole('main').locator('td, h2'));
    await tab.check(`${name}-ru`);
  }
  await tab.page.setViewportSize({ width: 375, height: 700 });
  await tab.check('workspaces-narrow');
  await tab.click('Удалить: Acme');
  await tab.page.getByRole('dialog').getByRole('button', { name: 'Удалить' }).click();
  await tab.see('только это пространство');
});

browserTest('a user who is added while the list is first read is listed', async () => {
  const tab = await openConsole(server, '/audit');
  const [read, added] = [gate(), gate()];
  await tab.page.route(
    '**/v1/admin/users',
    async (route) => {
      const response = await route.fetch();
      read.open();
      await added.opened;
      await route.fulfill({ response });
    },
    { times: 1 },
  );
  await tab.go('/users');
  await read.opened;
  await tab.click('Add a user');
  await tab.fill({ 'Email or login': 'latecomer', Password: password });
  await tab.click('Add');
  await dialogGone(tab);
  added.open();
  await rowOf(tab, 'latecomer').waitFor();
});

browserTest("a name can be cleared; another workspace's link asks for its login, and then shows its name", async () => {
  const tab = await openConsole(server, '/users');
  await tab.click(`Edit ${owner.login}`);
  await tab.fill({ Name: '' });
  await tab.click('Save');
  await until(async () =>
    (await server.ok('GET', '/v1/admin/users')).items.every(({ name }: any) => name !== owner.name),
  );

  await server.ok('POST', '/v1/admin/workspaces', { id: 'zenit', name: 'Zenit', owner: { login: 'boss', password } });
  await tab.page.goto(`${server.url}/?workspace=zenit`);
  await tab.fill({ 'Email or login': 'boss', Password: password });
  await tab.click('Sign in');
  await tab.see(/^Zenit$/);
});
