import type { Finding } from '../findings/finding.ts';
import { groupBy } from '../util/lists.ts';
import { count, listOf } from '../util/words.ts';
import type { FindingList } from './documents.ts';
import { renderFinding } from './findings.ts';
import { field, paragraphs, sanitized, wrap, type Style } from './layout.ts';

const COLUMN = 13;

/** What the text says beyond the document. */
export interface ConflictContext {
  /** The HPAs that were looked at, as namespace/name. */
  examined: string[];
  /** An HPA or its target could not be read. */
  incomplete: boolean;
}

function verdict(items: Finding[], { examined: hpas, incomplete }: ConflictContext): string {
  const tally = (['error', 'warning'] as const).flatMap((severity) => {
    const found = items.filter((item) => item.severity === severity).length;
    return found > 0 ? count(found, severity) : [];
  });
  const scope = hpas.length === 1 ? `HPA ${hpas.join()}` : count(hpas.length, 'HPA');
  const [worst] = items;
  if (tally.length === 0 && incomplete)
    return `Could not check ${hpas.length === 1 ? scope : 'every HPA'} in full.`;
  if (tally.length === 0 || !worst)
    return hpas.length > 0 ? `No conflicts found for ${scope}.` : '';
  return `${listOf(tally)}${hpas.length > 0 ? ` for ${scope}` : ''}${items.length > 1 ? `. The worst: ${worst.message}` : '.'}`;
}

/** The findings by HPA, worst first; then what was and was not looked at. */
export function renderConflicts(
  document: FindingList,
  context: ConflictContext,
  style: Style,
): string[] {
  const { items, checked, unchecked } = sanitized(document);
  const hpas = sanitized(context.examined);
  const groups = groupBy(items, ({ namespace, name }) =>
    name === null ? `The cluster autoscaler in ${namespace}` : `${namespace}/${name}`,
  );
  const needsHeadings = hpas.length !== 1 || groups.size > 1 || items[0]?.name === null;
  const opening = verdict(items, { ...context, examined: hpas });
  return paragraphs(
    opening ? wrap(opening, style.width) : [],
    ...[...groups].flatMap(([heading, findings]) =>
      findings.map((finding, index) => [
        ...(needsHeadings && index === 0 ? wrap(style.color.underline(heading), style.width) : []),
        ...renderFinding(finding, style),
      ]),
    ),
    [
      ...(checked.length > 0 ? field('Checked', COLUMN, checked.join('; '), style) : []),
      ...field(
        'Not checked',
        COLUMN,
        unchecked.map(({ check, reason }) => `${check}: ${reason}`),
        style,
      ),
    ],
  );
}
