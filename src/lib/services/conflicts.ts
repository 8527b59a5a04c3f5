import { clusterFindings } from '../findings/capacity/cluster-autoscaler.ts';
import { coverageOf } from '../findings/coverage.ts';
import { findingsFor, worstFirst } from '../findings/index.ts';
import { listDocument } from '../render/data.ts';
import type { FindingList } from '../render/documents.ts';
import type { Inquiry, Reporter } from './inquiry.ts';
import { load } from './load.ts';

export interface ConflictReport {
  document: FindingList;
  /** The HPAs that were looked at, as namespace/name. */
  examined: string[];
}

export async function findConflicts(inquiry: Inquiry, reporter: Reporter): Promise<ConflictReport> {
  const { subjects, decide, settings, snapshot, selection, store } = await load(
    inquiry,
    'conflicts',
    reporter,
  );
  const { kubectlFlags } = inquiry;
  const items = worstFirst([
    ...subjects.flatMap((subject) => findingsFor(decide(subject), 'all', kubectlFlags)),
    ...clusterFindings(store, subjects, selection, settings.kubernetesVersion, kubectlFlags),
  ]);
  return {
    document: { ...listDocument('FindingList', items), ...coverageOf(store, subjects) },
    examined: snapshot.selected,
  };
}
