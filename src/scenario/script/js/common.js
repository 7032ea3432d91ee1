// Our own versions of the helpers that projects take from sys.zb-common.
import { converters } from './converters.js';
import { randomBelow, scope, turn } from './host.js';

/** @type {Record<string, string[]>} */
const CURRENCIES = {
  RUB: ['российский рубль', '₽'],
  USD: ['доллар США', '$'],
  EUR: ['евро', '€'],
  GBP: ['фунт стерлингов', '£'],
  CNY: ['китайский юань', '¥'],
  JPY: ['японская иена', '¥'],
  CHF: ['швейцарский франк', '₣'],
  KZT: ['казахстанский тенге', '₸'],
  UAH: ['украинская гривна', '₴'],
  TRY: ['турецкая лира', '₺'],
};

/** @type {(node: ParseNode) => Loose[]} */
const valuesIn = (node) =>
  Object.entries(node).flatMap(([name, nodes]) =>
    name !== 'words' && name[0] !== '_' && Array.isArray(nodes) ? nodes.map((child) => child.value) : [],
  );

export function installCommon() {
  Object.assign(globalThis, {
    /** @param {Loose[]} values */
    selectRandomArg(...values) {
      const choices = values.length === 1 && Array.isArray(values[0]) ? values[0] : values;
      return choices[randomBelow(choices.length)];
    },
    parseHttpResponse: (/** @type {unknown} */ response) =>
      typeof response === 'string' ? JSON.parse(response) : response,
    /** @type {(response: unknown, status: number, error: unknown) => void} */
    httpError: (response, status, error) => scope.log(`HTTP error ${status}: ${error}`),
    getRandomElement: (/** @type {unknown[]} */ values) => values[randomBelow(values.length)],
    copyObject: (/** @type {unknown} */ value) => JSON.parse(JSON.stringify(value)),
    testMode: () => Boolean(turn.input.test),
    /** @type {(least: number, most: number) => number} */
    randomInteger: (least, most) => least + randomBelow(most - least + 1),
  });
  Object.assign(scope.$converters, {
    numberConverterDigit: converters.digits,
    numberConverterValue: converters.value,
    numberConverterSum: (/** @type {ParseNode} */ node) =>
      valuesIn(node).reduce((total, value) => total + Number(value), 0),
    numberConverterMultiply: (/** @type {ParseNode} */ node) =>
      valuesIn(node).reduce((total, value) => total * value, 1),
    propagateConverter: (/** @type {ParseNode} */ node) => valuesIn(node)[0],
  });
  Object.assign(converters, {
    city: (/** @type {ParseNode} */ node) => scope.$zbCities[node._zbCities].value,
    name: (/** @type {ParseNode} */ node) => ({ name: scope.capitalize(node.text), full: scope.capitalize(node.text) }),
    language: (/** @type {ParseNode} */ node) => ({ name: node.text, code: node.value }),
    currency: (/** @type {ParseNode} */ { _zbCurrency: code }) => ({
      abbreviation: code,
      name: CURRENCIES[code][0],
      symbol: CURRENCIES[code][1],
    }),
  });
}
