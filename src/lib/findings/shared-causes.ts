// One cause that hits many HPAs is told once.
import { groupBy, unique } from '../util/lists.ts';
import type { Finding, SharedCause } from './finding.ts';
import { wordFix } from './fix-text.ts';

/** Fewer HPAs than this are better served by each one's own figures. */
export const MANY_HPAS = 3;
const EVIDENCE_LINES = 3;

export interface SharedFinding {
  /** The findings that it stands for. */
  members: Finding[];
  /** Their HPAs, as namespace/name. */
  hpas: string[];
  summary: Omit<Finding, 'namespace' | 'name'>;
}

function evidenceOf(members: Finding[]): string[] {
  const lines = unique(members.flatMap(({ evidence }) => evidence));
  if (lines.length <= EVIDENCE_LINES + 1) return lines;
  return [...lines.slice(0, EVIDENCE_LINES), `and ${lines.length - EVIDENCE_LINES} more`];
}

export function sharedFindings(
  found: { finding: Finding; shared?: SharedCause }[],
  kubectlFlags: string[],
): SharedFinding[] {
  const byCause = groupBy(
    found,
    ({ finding, shared }) => shared && JSON.stringify([finding.code, finding.severity, shared.key]),
  );
  return [...byCause.values()].flatMap((same) => {
    const [first] = same;
    const members = same.map(({ finding }) => finding);
    const hpas = unique(members.map(({ namespace, name }) => `${namespace}/${name ?? ''}`));
    if (!first?.shared || hpas.length < MANY_HPAS) return [];
    const { code, severity } = first.finding;
    const {
      actor = first.finding.actor,
      message,
      evidence = evidenceOf(members),
      fix,
    } = first.shared;
    const summary = { code, severity, actor, message, evidence, ...wordFix(fix, kubectlFlags) };
    return { members, hpas, summary };
  });
}
