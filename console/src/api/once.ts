// Every change takes effect once, however often its button is pressed.

/** A change whose fate is not known yet. Trying it again sends the same key, so the server does not repeat it. */
interface Attempt {
  to: string;
  key: string;
  reply?: Promise<Response>;
}

const attempts = new Map<string, Attempt>();

const newKey = () => crypto.getRandomValues(new Uint32Array(4)).join('-');

/** A proxy's error page, or the server's request to come back, says nothing of what became of the change. */
const settles = ({ ok, headers }: Response) =>
  ok || (!headers.has('Retry-After') && Boolean(headers.get('Content-Type')?.includes('json')));

/** `request` tells changes to one address apart. The same change, while under way, shares its reply. */
export async function sendOnce(to: string, request: string, run: (key: string) => Promise<Response>) {
  const id = `${to} ${request}`;
  // After another change, the same words are a new wish and no retry.
  for (const [other, earlier] of attempts)
    if (other !== id && earlier.to === to && !earlier.reply) attempts.delete(other);
  const attempt = attempts.get(id) ?? { to, key: newKey() };
  attempts.set(id, attempt);
  attempt.reply ??= run(attempt.key).finally(() => (attempt.reply = undefined));
  const response = await attempt.reply;
  if (settles(response)) attempts.delete(id);
  return response.clone();
}

// A quick server answers between the two clicks of a double click, and the second would be a change of its own.
addEventListener(
  'click',
  (event) => {
    if (event.detail < 2 || !(event.target as Element).closest('.mantine-Button-root:not([data-repeats])')) return;
    event.preventDefault();
    event.stopPropagation();
  },
  { capture: true },
);
