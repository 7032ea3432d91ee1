// As much of a browser as signing in needs: cookies, redirects, and oidc-provider's two forms.
export interface Visit {
  /** Who signs in. Without one, the visitor cancels at the form. */
  account?: string;
  headers?: Record<string, string>;
  /** Sees each address first, and may change it, or stop there by giving nothing. */
  via?: (url: URL) => URL | undefined;
}

export async function visit(link: string, { account, headers, via = (url) => url }: Visit = {}) {
  const cookies = new Map<string, string>();
  const trail: URL[] = [];
  let [next, form]: [URL, URLSearchParams?] = [new URL(link)];
  while (trail.length < 20) {
    trail.push(next);
    const url = via(new URL(next));
    if (!url) return { status: 0, text: '', trail };
    const cookie = [...cookies.values()].join('; ');
    const options = { method: form ? 'POST' : 'GET', body: form, headers: { cookie, ...headers } };
    const response: Response = await fetch(url, { ...options, redirect: 'manual' });
    for (const line of response.headers.getSetCookie()) cookies.set(line.split('=')[0]!, line.split(';')[0]!);
    const text = await response.text();
    const location = response.headers.get('location');
    const prompt = /name="prompt" value="(\w+)"/.exec(text)?.[1];
    if (!location && !prompt) return { status: response.status, text, trail };
    next = new URL(location ?? (account ? url : `${url}/abort`), url);
    form = prompt && account ? new URLSearchParams({ prompt, login: account, password: 'any' }) : undefined;
  }
  throw new Error(`the redirects do not end: ${trail.join(' ')}`);
}
