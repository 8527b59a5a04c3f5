import { withOverrides } from '../decision/settings.ts';
import type { SnapshotDocument } from '../render/documents.ts';
import { redactSnapshot } from '../snapshot/redact.ts';
import { snapshotToDocument } from '../snapshot/snapshot.ts';
import { trimSnapshot } from '../snapshot/trim.ts';
import type { Inquiry, Reporter } from './inquiry.ts';
import { load } from './load.ts';

export async function takeSnapshot(
  inquiry: Inquiry,
  reporter: Reporter,
): Promise<SnapshotDocument> {
  const { snapshot } = await load(inquiry, 'conflicts', reporter);
  const cluster = withOverrides(snapshot.cluster, inquiry.overrides);
  return snapshotToDocument(redactSnapshot(trimSnapshot({ ...snapshot, cluster })));
}
