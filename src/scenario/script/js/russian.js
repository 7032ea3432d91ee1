// Declension. Rules propose endings, and the dictionary picks the one that it knows as a form of the word.
import { native } from './host.js';

const CASES = ['gent', 'datv', 'accs', 'ablt', 'loct', 'plural gent'];

/**
 * An ending, and what replaces it in each of CASES.
 * @type {[string, string, number?][]}
 */
const DECLENSIONS = [
  ['ый', 'ого ому ый ым ом ых'],
  ['[кгх]ий', 'ого ому ий им ом их', 2],
  ['[шщчжн]ий', 'его ему ий им ем их', 2],
  ['ая', 'ой/ей ой/ей ую ой/ей ой/ей ых/их'],
  ['ое', 'ого ому ое ым/им ом ых/их'],
  ['ия', 'ии ии ию ией ии ий'],
  ['ие', 'ия ию ие ием ии ий'],
  ['[кгхжшчщ]а', 'и е у ой/ей е ', 1],
  ['а', 'ы е у ой/ей е '],
  ['я', 'и е ю ей е ь/ей'],
  ['о', 'а у о ом е '],
  ['е', 'я/а ю/у е ем е ей/'],
  ['й', 'я ю й ем е/и ев'],
  ['ь', 'я/и ю/и ь ем/ью е/и ей'],
  ['[жшчщ]', 'а у  ом/ем е ей', 0],
  ['[б-джзк-нп-тф-ц]', 'а у  ом/ем е ов/ев', 0],
];

/** @type {Record<string, string>} */
const IRREGULAR = {
  год: 'года году год годом году лет',
  день: 'дня дню день днем дне дней',
  человек: 'человека человеку человека человеком человеке человек',
  раз: 'раза разу раз разом разе раз',
  ребенок: 'ребенка ребенку ребенка ребенком ребенке детей',
  копейка: 'копейки копейке копейку копейкой копейке копеек',
  евро: 'евро евро евро евро евро евро',
};

/**
 * "заявк" may be "заявок", and "звонока" may be "звонка".
 * @type {(form: string, isBare: boolean) => string[]}
 */
const withFleetingVowel = (form, isBare) =>
  isBare
    ? ['о', 'е'].map((vowel) => form.replace(/ь?(.)$/, `${vowel}$1`))
    : [form.replace(/[ое]([кцлн][аеуо][вм]?)$/, '$1')];

/** @type {(word: string, index: number) => string} */
function decline(word, index) {
  const lower = word.toLowerCase();
  if (Object.hasOwn(IRREGULAR, lower)) return word[0] + IRREGULAR[lower].split(' ')[index].slice(1);
  const rule = DECLENSIONS.find(([ending]) => new RegExp(`${ending}$`).test(lower));
  if (!rule) return word;
  const [ending, replacements, length = ending.length] = rule;
  const endings = replacements.split(' ')[index].split('/');
  const forms = endings.map((replacement) => word.slice(0, word.length - length) + replacement);
  const guesses = [...forms, ...forms.flatMap((form) => withFleetingVowel(form, !endings[0]))];
  /** @type {Word[]} */
  const known = native('words', guesses.join(' ')).filter((/** @type {Word} */ guess) => guess.isKnown);
  return (known.find((guess) => guess.lemma === lower) ?? known[0])?.text ?? forms[0];
}

/** @type {(text: string, change: (word: string) => string) => string} */
const eachWord = (text, change) => String(text).replace(/[а-яё]+/gi, change);

/**
 * grammaticalCase is an OpenCorpora tag, such as "gent".
 * @type {(text: string, grammaticalCase: string) => string}
 */
export function inflect(text, grammaticalCase) {
  const index = CASES.findIndex((name) => String(grammaticalCase).includes(name));
  return index < 0 ? text : eachWord(text, (word) => decline(word, index));
}

/**
 * The form that follows this number: 1 рубль, 2 рубля, 5 рублей.
 * @type {(word: string, number: number) => string}
 */
export function conform(word, number) {
  const lastTwo = Math.abs(number) % 100;
  if (/^[a-z]+$/i.test(word))
    return Number(number) === 1 ? word : word.replace(/(s|x|ch|sh)$/, '$1e').replace(/([^aeiou])y$/, '$1ie') + 's';
  const last = lastTwo >= 11 && lastTwo <= 14 ? 0 : lastTwo % 10;
  if (last === 1) return word;
  const isFew = last % 1 > 0 || (last >= 2 && last <= 4);
  return eachWord(word, (part) =>
    decline(part, CASES.indexOf(isFew && !/(ый|ий|ая|ое)$/.test(part) ? 'gent' : 'plural gent')),
  );
}
