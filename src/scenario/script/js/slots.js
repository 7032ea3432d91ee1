// Slot filling: an intent's state is entered once its required slots have values.
import { listOf, project, turn } from './host.js';
import { findEntities } from './nlp.js';
import { addText } from './replies.js';

const DEFAULT_RETRIES = 2;

/**
 * Slots of one entity take its mentions in order, beginning with the slot that was asked for.
 * @type {(slots: Slot[], filling: Filling, query: string) => void}
 */
function fill(slots, filling, query) {
  /** @type {Map<string, Loose>} */
  const mentions = new Map();
  const ordered = [...slots.filter((slot) => slot.name === filling.asked), ...slots];
  for (const { name, entity, array } of ordered) {
    if (filling.nodes[name]) continue;
    if (!mentions.has(entity)) mentions.set(entity, findEntities(query, `@${entity}`));
    const nodes = mentions.get(entity).splice(0, array ? Infinity : 1);
    if (nodes.length)
      filling.nodes[name] = nodes.map((/** @type {ParseNode} */ { text, words, value }) => ({
        tag: name,
        pattern: entity,
        text,
        words,
        value: value ?? text,
      }));
  }
}

/**
 * filling is {intent, clazz, nodes, asked, tries}. Gives "filled" with the slots put into $parseTree, "asked" with a
 * question put to the user, or "abandoned" after too many answers that did not fit.
 * @type {(filling: Filling, query: string) => 'filled' | 'asked' | 'abandoned'}
 */
export function fillSlots(filling, query) {
  const slots = listOf(project.intents[filling.intent]?.slots);
  fill(slots, filling, query);
  const missing = slots.find((slot) => slot.required && !filling.nodes[slot.name] && slot.prompts?.length);
  if (!missing) {
    for (const { name, array } of slots.filter((slot) => filling.nodes[slot.name])) {
      const values = filling.nodes[name].map((node) => node.value);
      Object.assign(turn.context.parseTree, { [name]: filling.nodes[name], [`_${name}`]: array ? values : values[0] });
    }
    return 'filled';
  }
  const tries = missing.name === filling.asked ? (filling.tries ?? 0) : 0;
  if (tries >= (turn.context.injector.slotfilling?.maxSlotRetries ?? Math.max(DEFAULT_RETRIES, missing.prompts.length)))
    return 'abandoned';
  addText(missing.prompts[Math.min(tries, missing.prompts.length - 1)]);
  turn.memory.filling = { ...filling, asked: missing.name, tries: tries + 1 };
  return 'asked';
}
