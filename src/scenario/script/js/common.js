// Our own versions of the helpers that projects take from sys.zb-common.
import { converters } from './converters.js';
import { randomBelow, turn } from './host.js';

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

const valuesIn = (node) =>
  Object.entries(node).flatMap(([name, nodes]) =>
    name !== 'words' && name[0] !== '_' && Array.isArray(nodes) ? nodes.map((child) => child.value) : [],
  );

export function installCommon() {
  Object.assign(globalThis, {
    selectRandomArg(...values) {
      const choices = values.length === 1 && Array.isArray(values[0]) ? values[0] : values;
      return choices[randomBelow(choices.length)];
    },
    parseHttpResponse: (response) => (typeof response === 'string' ? JSON.parse(response) : response),
    httpError: (response, status, error) => globalThis.log(`HTTP error ${status}: ${error}`),
    getRandomElement: (values) => values[randomBelow(values.length)],
    copyObject: (value) => JSON.parse(JSON.stringify(value)),
    testMode: () => Boolean(turn.input.test),
    randomInteger: (least, most) => least + randomBelow(most - least + 1),
  });
  Object.assign(globalThis.$converters, {
    numberConverterDigit: converters.digits,
    numberConverterValue: converters.value,
    numberConverterSum: (node) => valuesIn(node).reduce((total, value) => total + Number(value), 0),
    numberConverterMultiply: (node) => valuesIn(node).reduce((total, value) => total * value, 1),
    propagateConverter: (node) => valuesIn(node)[0],
  });
  Object.assign(converters, {
    city: (node) => globalThis.$zbCities[node._zbCities].value,
    name: (node) => ({ name: globalThis.capitalize(node.text), full: globalThis.capitalize(node.text) }),
    language: (node) => ({ name: node.text, code: node.value }),
    currency: ({ _zbCurrency: code }) => ({
      abbreviation: code,
      name: CURRENCIES[code][0],
      symbol: CURRENCIES[code][1],
    }),
  });
}
