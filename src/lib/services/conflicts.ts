import { clusterFindings } from '../findings/capacity/cluster-autoscaler.ts';
import { coverageOf, reasonOf } from '../findings/coverage/coverage.ts';
import { unreadableIn, type Unreadable } from '../findings/coverage/unreadable.ts';
import { findingFrom } from '../findings/finding.ts';
import { draftsFor, worstFirst } from '../findings/index.ts';
import { sharedFindings, type SharedFinding } from '../findings/shared-causes.ts';
import { listDocument } from '../render/data.ts';
import type { FindingList } from '../render/documents.ts';
import { UserError } from '../util/errors.ts';
import { groupBy, unique } from '../util/lists.ts';
import { listOf, withoutPeriod } from '../util/words.ts';
import type { Inquiry, Reporter } from './inquiry.ts';
import { load } from './load.ts';

export interface ConflictReport {
  document: FindingList;
  /** The HPAs that were looked at, as namespace/name. */
  examined: string[];
  shared: SharedFinding[];
  /** An HPA or a target could not be read, so the report does not answer the question. */
  failure?: UserError;
}

function failureOf(unreadable: Unreadable[]): UserError | undefined {
  if (unreadable.length === 0) return undefined;
  const causes = [...groupBy(unreadable, ({ gap }) => reasonOf(gap))].map(
    ([reason, same]) =>
      `${listOf(unique(same.map(({ what }) => what)))} (${withoutPeriod(reason)})`,
  );
  const allMalformed = unreadable.every(({ gap }) => gap.cause === 'Malformed');
  return new UserError(
    `could not read ${listOf(causes)}, so the report is incomplete`,
    allMalformed
      ? 'Look at the object with kubectl get -o yaml.'
      : 'Try again once the API server answers; a snapshot has to be taken again.',
  );
}

export async function findConflicts(inquiry: Inquiry, reporter: Reporter): Promise<ConflictReport> {
  const { subjects, decide, settings, snapshot, selection, store } = await load(
    inquiry,
    'conflicts',
    reporter,
  );
  const { kubectlFlags } = inquiry;
  const cases = subjects.map(decide);
  const found = cases.flatMap((subject) =>
    draftsFor(subject, 'all').map((draft) => ({
      finding: findingFrom(draft, subject.hpa, kubectlFlags),
      shared: draft.shared,
    })),
  );
  const items = worstFirst([
    ...found.map(({ finding }) => finding),
    ...clusterFindings(store, subjects, selection, settings.kubernetesVersion, kubectlFlags),
  ]);
  return {
    document: { ...listDocument('FindingList', items), ...coverageOf(store, cases) },
    examined: snapshot.selected,
    shared: sharedFindings(found, kubectlFlags),
    failure: failureOf(unreadableIn(store, subjects, selection)),
  };
}
