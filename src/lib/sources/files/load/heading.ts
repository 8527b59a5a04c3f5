import type { Metric } from '../../../kube/metric.ts';

/** What a column or a series is called. */
export interface Heading {
  text: string;
  /** In lower case. Rows that name their series have that name beside the column's. */
  names: string[];
  /** For bare numbers. */
  unit: string;
  labels: Partial<Record<string, string>>;
}

const LABEL = /([\w.]{1,100}) ?= ?"?([^",}]*)/g;

/** "CPU (cores)" and `cpu{pod="x"}` both name cpu. */
export function headingOf(text: string): Heading {
  const bracket = text.search(/[([]/);
  const hasUnit = bracket >= 0 && /[)\]]$/.test(text);
  const [name = '', braced = ''] = (hasUnit ? text.slice(0, bracket) : text).split('{', 2);
  const labels = [...braced.matchAll(LABEL)].map(([, key = '', value]) => [key, value] as const);
  return {
    text,
    names: [name.trim().toLowerCase()],
    unit: hasUnit ? text.slice(bracket + 1, -1) : '',
    labels: Object.fromEntries(labels),
  };
}

const spelled = (name: string): string => name.toLowerCase().replace(/[\s-]/g, '_');

/** Those that have the metric's own name. */
export function namedAfter<T extends Heading>({ name, container, alias }: Metric, all: T[]): T[] {
  const called = (wanted: string): T[] =>
    all.filter(({ names }) => names.map(spelled).includes(spelled(wanted)));
  const closerName = container === undefined ? alias : `${container}/${name}`;
  const closer = closerName === undefined ? [] : called(closerName);
  return closer.length > 0 ? closer : called(name);
}

/** "CPUUsage" and `container_cpu_usage` both have the word cpu. */
export function wordsOf({ text }: Heading): string[] {
  return text
    .replace(/(?<=[a-z]|CPU)(?=[A-Z][a-z])/g, ' ')
    .toLowerCase()
    .split(/[^a-z\d%]+/)
    .filter(Boolean);
}
