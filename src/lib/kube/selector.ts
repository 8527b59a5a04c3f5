import { compareText } from '../util/lists.ts';
import type { LabelSelector, StringMap } from './objects/fields.ts';

export interface Requirement {
  key: string;
  operator: '=' | '!=' | 'in' | 'notin' | 'exists' | '!' | '>' | '<';
  values: string[];
}
export type Selector = Requirement[];

const NAME = '[A-Za-z0-9](?:[-\\w.]{0,61}[A-Za-z0-9])?';
const KEY = `(?:[a-z0-9][-a-z0-9.]{0,252}/)?${NAME}`;
const VALUE = new RegExp(`^(?:${NAME})?$`);
const PRESENCE = new RegExp(`^(!?)\\s*(${KEY})$`);
const COMPARISON = new RegExp(`^(${KEY})\\s*(==|!=|=|>|<)\\s*(\\S*)$`);
const MEMBERSHIP = new RegExp(`^(${KEY})\\s+(in|notin)\\s*\\(([^()]*)\\)$`);
const COMMA_OUTSIDE_PARENTHESES = /,(?![^(]*\))/;

function parseRequirement(text: string): Requirement | undefined {
  const [, negated, presentKey] = PRESENCE.exec(text) ?? [];
  if (presentKey) return { key: presentKey, operator: negated ? '!' : 'exists', values: [] };
  const [, key, sign, list = ''] = MEMBERSHIP.exec(text) ?? COMPARISON.exec(text) ?? [];
  const values = list.split(',').map((value) => value.trim());
  if (!key || !values.every((value) => VALUE.test(value))) return undefined;
  if ((sign === '>' || sign === '<') && !/^\d+$/.test(list)) return undefined;
  return { key, operator: (sign === '==' ? '=' : sign) as Requirement['operator'], values };
}

/** Parses kubectl's selector syntax; undefined if it is malformed. */
export function parseSelector(text: string): Selector | undefined {
  if (text.trim() === '') return [];
  const terms = text.split(COMMA_OUTSIDE_PARENTHESES).map((term) => parseRequirement(term.trim()));
  return terms.every((term) => term !== undefined) ? terms : undefined;
}

function meets(labels: StringMap, { key, operator, values }: Requirement): boolean {
  const value = Object.hasOwn(labels, key) ? labels[key] : undefined;
  if (value === undefined) return operator === '!' || operator === '!=' || operator === 'notin';
  switch (operator) {
    case '=':
    case 'in':
      return values.includes(value);
    case '!=':
    case 'notin':
      return !values.includes(value);
    case '>':
      return /^\d+$/.test(value) && Number(value) > Number(values[0]);
    case '<':
      return /^\d+$/.test(value) && Number(value) < Number(values[0]);
    default:
      return operator === 'exists';
  }
}

export function matches(selector: Selector, labels: StringMap = {}): boolean {
  return selector.every((requirement) => meets(labels, requirement));
}

/** The string form that the API server puts in a scale and the controller sends to adapters. */
export function selectorText(selector: LabelSelector | undefined): string {
  const equalities = Object.entries(selector?.matchLabels ?? {}).map(([key, value]) => ({
    key,
    text: `${key}=${value}`,
  }));
  const expressions = (selector?.matchExpressions ?? []).map(({ key, operator, values = [] }) => {
    if (operator === 'Exists') return { key, text: key };
    if (operator === 'DoesNotExist') return { key, text: `!${key}` };
    return { key, text: `${key} ${operator.toLowerCase()} (${values.toSorted().join(',')})` };
  });
  return [...equalities, ...expressions]
    .sort((a, b) => compareText(a.key, b.key))
    .map(({ text }) => text)
    .join(',');
}
