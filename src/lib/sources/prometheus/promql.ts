import { unique } from '../../util/lists.ts';
import { SECOND } from '../../util/time.ts';

/** With more names than this a query asks for all, and its URL stays short. */
const MOST_NAMED = 20;

/** JSON's escapes are all PromQL's too. */
const quoted = (text: string): string => JSON.stringify(text);

/** Since Prometheus 3 a label can have any name, such as OpenTelemetry's k8s.cluster.name. */
const labelName = (label: string): string => (/^[a-z_]\w*$/i.test(label) ? label : quoted(label));

export const escapeRegex = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');

export const equals = (label: string, value: string): string =>
  `${labelName(label)}=${quoted(value)}`;

export function matchesAny(label: string, patterns: string[]): string[] {
  const distinct = unique(patterns);
  return distinct.length > MOST_NAMED ? [] : [`${labelName(label)}=~${quoted(distinct.join('|'))}`];
}

export function isOneOf(label: string, values: string[]): string[] {
  const [only, another] = unique(values);
  return only !== undefined && another === undefined
    ? [equals(label, only)]
    : matchesAny(label, values.map(escapeRegex));
}

export function selector(family: string, matchers: string[]): string {
  return `${family}{${matchers.join(',')}}`;
}

export function duration(milliseconds: number): string {
  return `${Math.ceil(milliseconds / SECOND)}s`;
}

const MATCHER =
  /\s*"?([a-zA-Z_][\w.]*)"?\s*(=~|!~|!=|==?)\s*(?:"((?:[^"\\]|\\.)*)"|'([^']*)'|([^\s,"'{}]+))\s*(?:,|$)/y;

/** `cluster="prod"`, with or without braces and quotes. Each is written anew, so it can hold nothing else. */
export function parseMatchers(text: string): string[] | undefined {
  const list = text.trim().replace(/^\{(.*)\}$/s, '$1');
  const matchers: string[] = [];
  for (MATCHER.lastIndex = 0; MATCHER.lastIndex < list.length;) {
    const [, label, operator = '', inDouble, inSingle, bare] = MATCHER.exec(list) ?? [];
    if (label === undefined) return undefined;
    const value = inDouble?.replace(/\\(["\\])/g, '$1') ?? inSingle ?? bare ?? '';
    matchers.push(`${labelName(label)}${operator.replace('==', '=')}${quoted(value)}`);
  }
  return matchers.length > 0 ? matchers : undefined;
}
