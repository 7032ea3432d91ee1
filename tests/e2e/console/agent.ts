// Steps on an agent's page that several tests take.
import type { Locator } from 'playwright-core';
import type { Tab } from './browser.ts';

export const group = (tab: Tab, name: string): Locator => tab.top.getByRole('group', { name, exact: true }).last();

export const transcript = (tab: Tab): Locator => tab.page.getByRole('log');

/** Presses the button, and waits until the server has taken what it sends and any drawer has closed. */
export async function saveOnly(tab: Tab, button = 'Save'): Promise<void> {
  await Promise.all([
    tab.page.waitForResponse((reply) => reply.request().method() === 'PUT' && reply.ok()),
    tab.click(button),
  ]);
  await tab.page.getByRole('dialog').waitFor({ state: 'detached' });
  await tab.page.locator('button[data-loading]').waitFor({ state: 'detached' });
}

/** Likewise, and publishes an agent's draft if that has made one. */
export async function save(tab: Tab, button = 'Save'): Promise<void> {
  await saveOnly(tab, button);
  const publish = tab.page.getByRole('button', { name: /^(Publish|Опубликовать)$/ });
  if (!(await publish.count())) return;
  const name = await publish.innerText();
  await publish.click();
  await tab.confirm(name);
  await tab.page.getByRole('dialog').waitFor({ state: 'detached' });
}

export async function say(tab: Tab, text: string, answer: string, box = 'Message'): Promise<void> {
  await tab.field(box).fill(text);
  await tab.field(box).press('Enter');
  await tab.see(answer, transcript(tab));
}

export async function add(tab: Tab, menu: string, item: string): Promise<void> {
  await tab.click(menu);
  await tab.page.getByRole('menuitem', { name: new RegExp(`^${item}`) }).click();
}

export function waitForRefusal(tab: Tab, field: Locator): Promise<void> {
  return field.and(tab.page.locator('[aria-invalid=true]:focus')).waitFor();
}
