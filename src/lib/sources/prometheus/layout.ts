// A scrape without honor_labels moves an object's `namespace` to `exported_namespace`, and puts the
// exporter's own in its place. One store can hold a family both ways: from two jobs, or around an edit of one.
import { isOneOf } from './promql.ts';
import type { Row } from './rows.ts';

/** One way in which a family is labelled. */
export interface Naming {
  isExported: boolean;
  /** The name under which a label of the object is stored. */
  label: (name: string) => string;
}

/** How one family of series is labelled and scraped here. */
export interface Layout {
  /** One, or both if the period has both. */
  namings: Naming[];
  /** Of the HPAs' series and cAdvisor's, unless the probe found nothing. */
  interval?: number;
}

function namingOf(labels: Row['labels']): Naming {
  return {
    isExported: labels.exported_namespace !== undefined,
    label: (name) => (labels[`exported_${name}`] === undefined ? name : `exported_${name}`),
  };
}

export const PLAIN = namingOf({});
export const BOTH = [PLAIN, namingOf({ exported_namespace: '' })];

/** The first row of each way stands for it. */
export function namingsIn(rows: Row[]): Naming[] {
  const all = rows.map(({ labels }) => namingOf(labels));
  return BOTH.flatMap((way) => all.find(({ isExported }) => isExported === way.isExported) ?? []);
}

export function namingsNotIn(rows: Row[]): Naming[] {
  const found = namingsIn(rows);
  return BOTH.filter((way) => found.every(({ isExported }) => isExported !== way.isExported));
}

/** No series matches under both namings, and none by the namespace of its exporter. */
export function inNamespaces({ isExported, label }: Naming, namespaces: string[]): string[] {
  return [
    ...isOneOf(label('namespace'), namespaces),
    `exported_namespace${isExported ? '!=' : '='}""`,
  ];
}

/** One series for each value of the object's labels `by`, under their own names, however many copies there are. */
export function reduced(
  namings: Naming[],
  by: string,
  expression: (naming: Naming) => string,
): string {
  const renamed = (naming: Naming) =>
    by
      .split(',')
      .filter((name) => naming.label(name) !== name)
      .reduce(
        (inner, name) => `label_replace(${inner},"${name}","$1","${naming.label(name)}","(.*)")`,
        expression(naming),
      );
  return `max by(${by})(${namings.map(renamed).join(' or ')})`;
}
