// Each reaction's tag compiles to a function that runs it.
import { blocks } from './blocks.js';
import { attempt, compileExpression, compileScript, compileTemplate, noteTemplates } from './compile.js';
import { randomBelow, settle, turn } from './host.js';
import { addButtons, addReply, addText, goTo, moveContext, readInterval, setTimer } from './replies.js';

/** @type {Escape} */
const escapeHtml = (text) => text.replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);

/**
 * For a tag whose value is a template.
 * @type {(act: (value: string) => void) => Compiler}
 */
const withValue = (act) => (reaction) => {
  const value = compileTemplate(reaction.value, reaction);
  return () => act(value());
};

/** @type {(button: WrittenButton) => () => Fields} */
function compileButton(button) {
  const transition = compileTemplate(button.transition ?? '', button);
  if (button.code) {
    const fields = compileExpression(button.code, button);
    return button.transition ? () => ({ ...fields(), transition: transition() }) : fields;
  }
  const text = compileTemplate(button.text ?? '', button);
  return () => ({ text: text(), transition: transition() || undefined });
}

/** @type {(type: string) => Compiler} */
const withButtons = (type) => (reaction) => {
  const buttons = reaction.buttons.map(compileButton);
  return () =>
    addButtons(
      buttons.map((button) => button()),
      type,
    );
};

/** @type {(reaction: Reaction, holds: () => unknown) => Step} */
function compileBranch(reaction, holds) {
  const children = compileReactions(reaction.children);
  return (chain) => {
    if (reaction.tag === 'if') chain.isDecided = false;
    if (chain.isDecided || !holds()) return;
    chain.isDecided = true;
    runReactions(children);
  };
}

/** @type {Record<string, Compiler>} */
const compilers = {
  ...blocks,
  a(reaction) {
    const { html, tts } = reaction.parameters;
    const text = compileTemplate(
      reaction.value.replace(/\{\{[^]*?\}\}|[ \t]*\\n\n?/g, (found) => (found[0] === '{' ? found : '\n')),
      reaction,
    );
    const asHtml = html ? compileTemplate(html, reaction, escapeHtml) : undefined;
    const asSpeech = tts ? compileTemplate(tts, reaction) : undefined;
    return () => addText(text(), { html: asHtml?.(), tts: asSpeech?.() });
  },
  'go!': withValue(goTo),
  go: withValue(moveContext),
  image: withValue((imageUrl) => addReply({ type: 'image', imageUrl })),
  audio: withValue((audioUrl) => addReply({ type: 'audio', audioUrl })),
  buttons: withButtons('buttons'),
  inlineButtons: withButtons('inlineButtons'),
  timeout(reaction) {
    const written = reaction.parameters.interval;
    if (written && !written.includes('{{')) readInterval(written);
    const interval = compileTemplate(written, reaction);
    return withValue((path) => setTimer(interval(), path))(reaction);
  },
  script(reaction) {
    noteTemplates(reaction.value, reaction);
    const script = compileScript(reaction.value, reaction);
    return () => script();
  },
  scriptEs6(reaction) {
    noteTemplates(reaction.value, reaction);
    const script = compileScript(reaction.value, reaction, 'async function');
    return () => {
      turn.isAsync = true;
      settle(script());
      turn.isAsync = false;
    };
  },
  if: (reaction) => compileBranch(reaction, compileExpression(reaction.value, reaction)),
  elseif: (reaction) => compilers.if(reaction),
  else: (reaction) => compileBranch(reaction, () => true),
  random(reaction) {
    const children = compileReactions(reaction.children);
    return () => runReactions(children.length ? [children[randomBelow(children.length)]] : []);
  },
};

/** @type {(reactions: Reaction[]) => CompiledReaction[]} */
const compileReactions = (reactions) =>
  reactions.map((reaction) => ({
    place: { file: reaction.file, line: reaction.line },
    run: attempt(reaction, () => compilers[reaction.tag](reaction)),
  }));

/** @type {(state: WrittenState) => State} */
export const compileState = (state) => state && { ...state, reactions: compileReactions(state.reactions) };

/**
 * Stops at a transition, and at a block that waits for the user.
 * @type {(reactions: CompiledReaction[]) => void}
 */
export function runReactions(reactions) {
  const chain = {};
  for (const reaction of reactions) {
    if (turn.next || turn.memory.waiting) return;
    turn.place = reaction.place;
    reaction.run(chain);
  }
}
