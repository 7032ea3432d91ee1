// $parseTree, the choice of a state, and $nlp.
import { ask, listOf, native, project, turn } from './host.js';
import { conform, inflect } from './russian.js';

const RANKED_STATES = 10;

/** @type {(node: Fields, name: string, nodes: ParseNode[]) => void} */
function attach(node, name, nodes) {
  if (name in node) return;
  node[name] = nodes;
  node[`_${name}`] = nodes[0].value === undefined ? nodes[0].text : nodes[0].value;
}

/**
 * Returns the node, and the captures that its parent sees through it.
 * @type {(tree: Tree) => {node: ParseNode, visible: Iterable<[string, ParseNode[]]>}}
 */
function build({ children, ...node }) {
  const built = children.map(build);
  const visible = new Map();
  for (const { node: child } of built) visible.set(child.tag, [...(visible.get(child.tag) ?? []), child]);
  for (const child of built)
    for (const [name, nodes] of child.visible) if (!visible.has(name)) visible.set(name, nodes);
  for (const [name, nodes] of visible) attach(node, name, nodes);

  const converter = Object.hasOwn(project.converters, node.pattern) && project.converters[node.pattern];
  const only = built.length === 1 ? built[0].node : undefined;
  if (converter) node.value = converter.find()(node);
  else if (node.value === undefined && node.tag !== 'root' && only?.text === node.text && only.value !== undefined)
    node.value = only.value;
  const isEntity = node.pattern[0] === '@';
  if (isEntity) node.pattern = node.pattern.slice(1);
  return { node, visible: converter || isEntity ? [] : visible };
}

/**
 * From the tree that C matched, with the converters applied.
 * @type {(tree: Tree) => ParseNode}
 */
export function buildParseTree(tree) {
  const { node } = build(tree);
  node._Root = node.value ?? node.text;
  return node;
}

/** @type {(text: string, patterns: string | string[]) => {pattern: string, effectivePattern: string, score: number, parseTree: ParseNode} | null} */
export function matchPatterns(text, patterns) {
  const found = native('among', text, listOf(patterns));
  if (found && !isPossible(found.tree)) return null;
  return (
    found && {
      pattern: found.pattern,
      effectivePattern: found.pattern,
      score: found.score,
      parseTree: buildParseTree(found.tree),
    }
  );
}

/**
 * reference is "$Name" or "@entity". Gives the nodes.
 * @type {(text: string, reference: string) => ParseNode[]}
 */
export const findEntities = (text, reference) =>
  matchPatterns(text, [`* $repeat<${reference}::found *>`])?.parseTree.found ?? [];

/** @type {(text: string, reference: string) => ParseNode | undefined} */
export const findEntity = (text, reference) => matchPatterns(text, [`* ${reference}::found *`])?.parseTree.found[0];

/** @type {(text: string) => Fields[]} */
export const entitiesOf = (text) =>
  project.entities.flatMap((entity) =>
    findEntities(text, `@${entity}`).map(({ text, value, startPos, endPos }) => ({
      entity,
      pattern: entity,
      text,
      value,
      startPos,
      endPos,
    })),
  );

/**
 * The model chooses among the intents, unless an example or an intent's pattern has settled it.
 * @type {(text: string, context: string, found: Match[]) => Match[]}
 */
function withModel(text, context, found) {
  const intents = Object.values(project.intents).map(({ path, examples }) => ({ path, examples }));
  if (!project.hasModel || !intents.length || (found[0]?.clazz && (found[0].isExample || found[0].score > 0.99)))
    return found;
  const reachable = intents.filter(({ path }) => native('intentHandler', path, context));
  const intent = ask('classify', { text, intents: reachable.length ? reachable : intents });
  if (intent === null) return found;
  return intent
    ? [{ intent, score: 1, tree: native('plainTree', text), ...native('intentHandler', intent, context) }]
    : [];
}

/**
 * A pattern cannot tell that there is no 30 February; its converter can.
 * @type {(tree: Tree) => boolean}
 */
const isPossible = (tree) =>
  tree.pattern === 'zbDate' ? build(tree).node.value !== null : tree.children.every(isPossible);

/** @type {(text: string, context: string, limit: number) => Match[] | null} */
function matchRules(text, context, limit) {
  /** @type {Match[] | null} */
  const found = native('byPattern', text, context, limit);
  if (!found || found.every(({ tree }) => isPossible(tree))) return found;
  return native('byPattern', text, context, RANKED_STATES).filter((/** @type {Match} */ { tree }) => isPossible(tree));
}

/**
 * Gives {patterns, intents}, best first, or null where matching took too long.
 * @type {(text: string, context: string, wantsAll?: boolean) => Matches | null}
 */
export function classify(text, context, wantsAll) {
  const patterns = matchRules(text, context, wantsAll ? RANKED_STATES : 1);
  if (!patterns || (patterns.length && !wantsAll)) return patterns && { patterns, intents: [] };
  const vector = project.isTrained ? ask('embed', { texts: [text] })?.[0] : null;
  const intents = project.intentCount ? native('byIntent', text, context, vector) : [];
  return intents && { patterns, intents: withModel(text, context, intents) };
}

/** @type {(results: Matches) => Match | undefined} */
export const bestOf = ({ patterns, intents }) => patterns[0] ?? intents.find((result) => result.clazz);

/** @type {(word: string) => string} */
const lemmaOf = (word) => native('words', word)[0]?.lemma ?? word;

/** @type {Record<string, (text: string, more?: Loose) => unknown>} */
export const nlp = {
  match(text, path = turn.context.contextPath) {
    const results = classify(text, path);
    const best = results && bestOf(results);
    if (!best) return null;
    const { clazz: targetState, pattern, score, tree } = best;
    return { targetState, pattern, effectivePattern: pattern, score, parseTree: buildParseTree(tree) };
  },
  matchPatterns,
  conform,
  inflect,
  tokenize: (text) => ({ tokens: native('words', text).map((/** @type {Word} */ word) => word.text) }),
  parseMorph: (word) => ({ word, normalForm: lemmaOf(word) }),
};

/** @type {Record<string, (text: string, more?: Loose) => unknown>} */
export const caila = {
  conform,
  inflect: (text, tags) => inflect(text, listOf(tags).join(' ')),
  entitiesLookup: (text) => ({ text, entities: entitiesOf(text) }),
  markup: (source) => ({
    source,
    words: native('words', source).map((/** @type {Word} */ { text, lemma }) => ({
      source: text,
      word: text.toLowerCase(),
      annotations: { lemma },
    })),
  }),
};
