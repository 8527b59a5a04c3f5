import type { Case } from '../memory/case.ts';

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

export type Draft = Omit<Finding, 'namespace' | 'name'>;
export type Rule = (subject: Case) => Draft[];
