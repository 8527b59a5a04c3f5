import type { Settings } from '../decision/settings.ts';
import type { Trace } from '../decision/trace.ts';
import type { Subject } from '../snapshot/subject.ts';
import type { ManagedFieldsEntry } from '../kube/objects/metadata.ts';

export type FindingCode =
  | 'ReplicasOverwritten'
  | 'ReplicasPinned'
  | 'MultipleAutoscalers'
  | 'VpaOverlap'
  | 'SelectorOverlap'
  | 'TargetNotFound'
  | 'MissingRequests'
  | 'MetricsApiUnavailable'
  | 'StartupCpuCounted'
  | 'PodsAboveMax'
  | 'QuotaBlocksScaling'
  | 'PodsUnschedulable'
  | 'NodeGroupAtMax'
  | 'IgnoredAutoscalerFlag'
  | 'InvalidAutoscalerFlag'
  | 'NodeGroups';

/** `error`: happening now. `warning`: will happen. */
export type Severity = 'error' | 'warning' | 'info';

export interface Finding {
  code: FindingCode;
  severity: Severity;
  namespace: string;
  /** The HPA; null for a finding about the cluster. */
  name: string | null;
  /** Who or what causes it. */
  actor: string;
  message: string;
  evidence: string[];
  /** One step a line. A line that starts with two spaces is a command or snippet to copy. */
  fix: string;
  /** Where it stands in a manifest. */
  location?: {
    file: string;
    /** @asType integer */
    line: number;
  };
}

/** One HPA, and the decision that the controller is about to make for it. */
export interface Case extends Subject {
  settings: Settings;
  trace: Trace;
  now: number;
  witnessed?: Witnessed;
}

/** Overwrites that a watch saw happen, with the writer where the object names one. */
export interface Witnessed {
  writer?: ManagedFieldsEntry;
  times: number[];
}

export type Draft = Omit<Finding, 'namespace' | 'name'>;
export type Rule = (subject: Case) => Draft[];
