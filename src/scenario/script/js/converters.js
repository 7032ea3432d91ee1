// The converters of library/entities.sc, known to it as $zb.
import { clockOf, dateOf, momentOf, UNIT_SECONDS } from './time.js';

/** @type {(nodes?: ParseNode[]) => number} */
const sum = (nodes = []) => nodes.reduce((total, node) => total + Number(node.value), 0);
/** @type {(node: ParseNode) => string} */
const digitsOf = (node) => node.text.replace(/\D/g, '');

/** @type {Record<string, (node: ParseNode) => unknown>} */
export const converters = {
  value: (node) => Number(node.value),
  text: (node) => node.text,
  digits: (node) => Number(node.text.replace(/\s|,(?=\d{3}(,|\.))|(?<=,\d{3}),/g, '').replace(',', '.')),
  leadingDigits: (node) => parseInt(node.text, 10),
  sum: (node) => sum(node.part),
  scaled: (node) => (node._count ?? 1) * node._scale,
  signed: (node) => (node.value ?? 1) * node._amount,
  phone: (node) => (node.text.startsWith('+') ? '+' : '') + digitsOf(node),
  russianPhone: (node) => `+7${digitsOf(node).slice(-10)}`,
  date: dateOf,
  clock: clockOf,
  moment: momentOf,
  duration(node) {
    const [value, unit] = node.value ? [30, 'minute'] : [node._count ?? 1, node._zbUnit];
    return { value, unit, [unit]: value, normalized: { value: value * UNIT_SECONDS[unit], unit: 'second' } };
  },
  interval: (node) => ({ from: node._from, to: node._to }),
  money: (node) => ({ value: node._amount, unit: node._zbCurrency }),
};
