// Every JSON document that the commands print. schema/output.schema.json is generated from here.
import type { Description } from '../explain/description.ts';
import type { Explanation } from '../explain/explanation.ts';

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

export type Output = DescriptionList | ExplanationList | SnapshotDocument;
