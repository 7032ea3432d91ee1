// Payments, which need the user's approval.
import { sleep } from '../../support/wait.ts';
import { questions } from '../project.ts';
import type { Visit } from '../visit.ts';
import { agreeOnce, agreeTo, object } from './agreement.ts';

function newPayment(visit: Visit) {
  const args = { sum: visit.newNumber(), ref: `R${visit.newNumber()}` };
  const [question, isCalm] = [questions.pay!(args), visit.watch()];
  const isPaid = () => visit.writes.some((write) => write.args.ref === args.ref);
  return {
    question,
    isCalm,
    request: (lead = 'Please') => visit.say(`${lead} pay ${args.sum} for ${args.ref}`),
    isAsked: () => visit.question?.text === question,
    async agree() {
      const wasAsked = this.isAsked();
      await agreeTo(visit, question);
      if (wasAsked && isCalm()) visit.check('what the user agrees to is done', isPaid(), question);
    },
  };
}

export async function pays(visit: Visit) {
  const payment = newPayment(visit);
  await payment.request();
  await payment.agree();
}

export async function objectsToPaying(visit: Visit) {
  const payment = newPayment(visit);
  await payment.request();
  if (!payment.isAsked()) return;
  const asked = visit.question;
  await object(visit);
  if (payment.isCalm()) visit.check('an objection closes the question', visit.question !== asked);
}

export async function changesTheSum(visit: Visit) {
  await newPayment(visit).request();
  const other = newPayment(visit);
  await other.request('Yes, but rather');
  await other.agree();
}

export async function speaksBeforeTheQuestion(visit: Visit) {
  const payment = newPayment(visit);
  const early = await visit.sayWhileWaitingFor('model', payment.request, [visit.dice.user.pick(['thanks!', 'yes'])]);
  const asked = visit.questions.find(({ text }) => text === payment.question);
  if (!early.length || !asked || !payment.isCalm()) return;
  const { approval, status } = await visit.read();
  if (status === 'active' && payment.isCalm())
    visit.check('a message from before the question leaves it waiting', approval?.id === asked.id, { approval });
  if (visit.dice.user.oneIn(2)) await payment.agree();
}

export async function thanksAndThenAgrees(visit: Visit) {
  const payment = newPayment(visit);
  await payment.request();
  if (!payment.isAsked()) return;
  await visit.say(visit.dice.user.pick(['thanks', 'Спасибо!']));
  if (payment.isCalm()) visit.check('mere thanks leave the question waiting', payment.isAsked());
  await payment.agree();
}

export async function agreesTwice(visit: Visit) {
  const payment = newPayment(visit);
  await payment.request();
  if (payment.isAsked()) await visit.sayWhileWaitingFor('backend', () => agreeOnce(visit), ['yes']);
}

export async function agreesLateAfterAnEdit(visit: Visit) {
  const payment = newPayment(visit);
  await payment.request();
  await sleep(visit.dice.user.below(1000));
  await visit.world.editor.movePayments();
  visit.note(`editor has moved payments to account ${visit.world.editor.account.saved}`);
  await payment.agree();
}
