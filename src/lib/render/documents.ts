// Every JSON document that the commands print. schema/output.schema.json is generated from here.
import type { Description } from '../explain/description.ts';
import type { Explanation } from '../explain/explanation.ts';
import type { Coverage } from '../findings/coverage.ts';
import type { Finding } from '../findings/finding.ts';
import type { WatchEvent } from '../timeline/events.ts';

export interface DescriptionList {
  apiVersion: 'kubectl-hpa/v1';
  kind: 'DescriptionList';
  items: Description[];
}

export interface ExplanationList {
  apiVersion: 'kubectl-hpa/v1';
  kind: 'ExplanationList';
  items: Explanation[];
}

export interface FindingList extends Coverage {
  apiVersion: 'kubectl-hpa/v1';
  kind: 'FindingList';
  items: Finding[];
}

/** docs/files.md lists its collections. */
export interface SnapshotDocument {
  apiVersion: 'kubectl-hpa/v1';
  kind: 'Snapshot';
  /** @asType integer */
  formatVersion: number;
  /** @format date-time */
  capturedAt: string;
  selected: string[];
}

export type Output =
  DescriptionList | ExplanationList | FindingList | SnapshotDocument | WatchEvent;
