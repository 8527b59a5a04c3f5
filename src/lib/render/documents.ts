// Every JSON document that the commands print. schema/output.schema.json is generated from here.
import type { Description } from '../explain/description.ts';
import type { Explanation, Setting } from '../explain/explanation.ts';
import type { Coverage } from '../findings/coverage/coverage.ts';
import type { Finding } from '../findings/finding.ts';
import type { FixStep } from '../findings/fix.ts';
import type { WaivedFinding } from '../findings/waivers.ts';
import type { Actual } from '../simulation/actual.ts';
import type { UsedCapacity } from '../simulation/capacity-account.ts';
import type { Simulation } from '../simulation/simulation.ts';
import type { FleetGain } from '../simulation/tuning/report/gain.ts';
import type { Tuning } from '../simulation/tuning/report/tuning.ts';
import type { WatchEvent } from '../timeline/events.ts';
import type { History } from '../timeline/history/history.ts';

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
  /** What `--ignore` or an annotation took out of `items`. Absent if nothing was. */
  waived?: WaivedFinding[];
}

export interface SimulationList {
  apiVersion: 'kubectl-hpa/v1';
  kind: 'SimulationList';
  items: Simulation[];
  summary: string;
  /** Demand above any of these counts as overload. */
  capacity: UsedCapacity[];
  /** With a load from Prometheus or a recording. */
  actual?: Actual;
  assumptions: string[];
  /** What a real cluster does and the simulation does not. */
  notModelled: string[];
  settings: Setting[];
  controllerFlagsVisible: boolean;
  /** How to apply the candidate. Shaped like a finding's. */
  fix?: string;
  fixSteps?: FixStep[];
}

export interface HistoryList {
  apiVersion: 'kubectl-hpa/v1';
  kind: 'HistoryList';
  items: History[];
}

export interface TuningList {
  apiVersion: 'kubectl-hpa/v1';
  kind: 'TuningList';
  items: Tuning[];
  total: FleetGain;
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

/** What a command prints as one document. */
export type Report =
  | DescriptionList
  | ExplanationList
  | FindingList
  | HistoryList
  | SimulationList
  | TuningList
  | SnapshotDocument;

export type Output = Report | WatchEvent;
