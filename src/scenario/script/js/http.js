// $http. Requests block the turn, as they do in JAICP.
import { noteQuoted } from './compile.js';
import { ask, isNothing, listOf, native, turn } from './host.js';

const MAX_TIMEOUT_MS = 25000;
/** @type {Record<string, string>} */
const MEDIA_TYPES = { json: 'application/json', xml: 'application/xml', text: 'text/plain' };
/** @type {Fields} */
let defaults = {};

/** @type {(template: string, query?: Fields) => string} */
function buildUrl(template, query = {}) {
  const unused = new Map(Object.entries(query));
  const filled = template.replace(/\$\{(\w+)\}/g, (whole, name) => {
    unused.delete(name);
    return name in query ? encodeURIComponent(query[name]) : whole;
  });
  const base = defaults.url;
  const origin =
    typeof base === 'object' ? `${base.protocol ?? 'https'}://${base.host}${base.port ? `:${base.port}` : ''}` : base;
  const url = origin && !filled.includes('://') ? origin + filled : filled;
  const rest = native('encodeForm', Object.fromEntries(unused));
  return (rest ? url + (url.includes('?') ? '&' : '?') + rest : url)
    .trim()
    .replace(/[ \u0080-\u{10ffff}]+/gu, encodeURI);
}

/** @type {(settings: Fields) => {body?: string, type?: string}} */
function buildBody({ body, form, dataType }) {
  if (form) return { body: native('encodeForm', form), type: 'application/x-www-form-urlencoded' };
  if (isNothing(body)) return {};
  return typeof body === 'string'
    ? { body, type: MEDIA_TYPES[dataType] ?? MEDIA_TYPES.text }
    : { body: JSON.stringify(body), type: MEDIA_TYPES.json };
}

/**
 * Attributes and children become members, and a repeated child a list.
 * @type {(element: XmlElement) => string | Fields}
 */
function fromXml({ attributes, children, text }) {
  if (!children.length && !Object.keys(attributes).length) return text;
  /** @type {Fields} */
  const value = { ...attributes, ...(text && { content: text }) };
  for (const child of children) {
    if (Object.hasOwn(value, child.name)) (value[child.name] = listOf(value[child.name])).push(fromXml(child));
    else value[child.name] = fromXml(child);
  }
  return value;
}

/** @type {(body: string, type: string, dataType?: string) => Loose} */
function readBody(body, type, dataType) {
  if (dataType === 'text') return body;
  const root = (dataType === 'xml' || /[/+]xml/.test(type)) && native('parseXml', body);
  if (root) return { [root.name]: fromXml(root) };
  try {
    return JSON.parse(body);
  } catch {
    return body;
  }
}

/**
 * Gives {isOk, status, data, error, response}; the status is -1 where no reply came.
 * @type {(template: string, settings?: Fields) => {isOk: boolean, status: number, data?: Loose, error?: string, response?: Fields}}
 */
export function request(template, settings = {}) {
  const { body, type } = buildBody(settings);
  const given = Object.entries({ ...defaults.headers, ...settings.headers }).map(([name, value]) => [
    name,
    String(value),
  ]);
  const reply = ask('http', {
    method: String(settings.method ?? 'GET').toUpperCase(),
    url: buildUrl(String(template), settings.query),
    headers: type ? [['Content-Type', type], ...given] : given,
    body,
    timeout: Math.min(settings.timeout > 0 ? settings.timeout : MAX_TIMEOUT_MS, MAX_TIMEOUT_MS),
  });
  noteQuoted(reply);
  if (reply.error) return { isOk: false, status: -1, error: reply.error };
  const isOk = reply.status >= 200 && reply.status < 300;
  const data = readBody(reply.body, reply.headers['content-type'] ?? '', settings.dataType);
  const response = {
    status: reply.status,
    statusText: String(reply.status),
    responseHeaders: reply.headers,
    responseText: reply.body,
  };
  return { isOk, status: reply.status, data: isOk ? data : undefined, error: isOk ? undefined : reply.body, response };
}

/**
 * then and catch run at once, since the reply is already here.
 * @type {(target: object, isOk: boolean, values: unknown[]) => object}
 */
function chain(target, isOk, values) {
  /** @type {(onSuccess?: (...values: unknown[]) => Loose, onFailure?: (...values: unknown[]) => Loose) => object} */
  const then = (onSuccess, onFailure) => {
    const handler = isOk ? onSuccess : onFailure;
    if (!handler) return target;
    try {
      const next = handler(...values);
      return typeof next?.then === 'function' ? next : chain({}, true, [next]);
    } catch (error) {
      if (!isOk) throw error;
      turn.output.log.push(`in $http's then(): ${error}`);
      return chain({}, false, [error]);
    }
  };
  return Object.defineProperties(target, {
    then: { value: then },
    catch: { value: (/** @type {() => unknown} */ onFailure) => then(undefined, onFailure) },
  });
}

/** @type {(url: string, settings?: Fields) => object} */
function query(url, settings) {
  const result = request(url, settings);
  if (turn.isAsync)
    return result.isOk ? Promise.resolve(result) : Promise.reject(Object.assign(new Error(result.error), result));
  return chain(
    result,
    result.isOk,
    result.isOk
      ? [result.data, result.status, result.response]
      : [result.response ?? result, result.status, result.error],
  );
}

/** @type {(method: string) => typeof query} */
const withMethod = (method) => (url, settings) => query(url, { ...settings, method });

export const http = {
  query,
  get: withMethod('GET'),
  post: withMethod('POST'),
  put: withMethod('PUT'),
  patch: withMethod('PATCH'),
  delete: withMethod('DELETE'),
  config: (/** @type {Fields} */ settings) => void (defaults = settings),
};
