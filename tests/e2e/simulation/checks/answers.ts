// Every accepted message is answered, or visibly waits for a person.
import { hiddenTexts } from '../actors/model.ts';
import type { Visit } from '../visit.ts';

export function checkAnswers(visit: Visit): void {
  const accepted = visit.exchanges.filter(({ isAccepted }) => isAccepted);
  for (const exchange of visit.presence === 'hung up' ? accepted.slice(0, -1) : accepted) {
    const { text, answer, modelFailed, wentToPerson, followsQuestion } = exchange;
    if (answer.error) {
      visit.check('a turn fails only when the model cannot answer', modelFailed, { text, error: answer.error });
    } else if (answer.superseded) {
      const isTakenUp = accepted.some(
        (other) => other.batch === exchange.batch && (other.wentToPerson || !other.answer.superseded),
      );
      visit.check('a message gives way only to one that is answered', isTakenUp || visit.hasLeft, text);
    } else if (wentToPerson && !answer.messages.length && !answer.approval) {
      visit.check('a message that gets no answer visibly waits for a person', answer.operator, { text, answer });
    } else {
      visit.check('every message is answered', answer.messages.length || answer.approval, { text, answer });
      if (text && !followsQuestion && !answer.approval && !wentToPerson) {
        const wasRead = [...visit.readByModel].some((content) => content.includes(text));
        visit.check('the model has read every message that it answers', wasRead, text);
      }
    }
    const shown = JSON.stringify(answer.messages);
    visit.check("the user never sees the model's markup", !hiddenTexts.some((one) => shown.includes(one)), shown);
  }
}
