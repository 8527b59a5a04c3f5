// The JSON form of a tuning.
import type { Integer, Setting } from '../../../explain/explanation.ts';
import type { Finding } from '../../../findings/finding.ts';
import type { FixStep } from '../../../findings/fix.ts';
import type { HpaIdentity } from '../../../kube/hpa.ts';
import type { Actual } from '../../actual.ts';
import type { UsedCapacity } from '../../capacity-account.ts';
import type { Role } from '../alternatives.ts';
import type { Habits } from '../habits.ts';
import type { TuningReason } from '../tune.ts';

export type TuningVerdict = 'Change' | 'Keep' | 'FixFirst' | 'NotEnoughData';

export const VERDICTS: Record<TuningReason, TuningVerdict> = {
  Cheaper: 'Change',
  WithinBudget: 'Change',
  Uncapped: 'Change',
  Pinned: 'Change',
  SmallGain: 'Keep',
  MostlyIdle: 'Keep',
  Throttled: 'Keep',
  NothingFits: 'Keep',
  DidNotHold: 'Keep',
  Finding: 'FixFirst',
  MemoryDecides: 'FixFirst',
  ShortLoad: 'NotEnoughData',
  OddUnits: 'NotEnoughData',
  NeverLeftMinimum: 'NotEnoughData',
  ValueDecides: 'NotEnoughData',
  NoLoad: 'NotEnoughData',
};

/** A simulation's totals on one part of the load. */
export interface PartTotals {
  podHours: number;
  secondsOverloaded: number;
  secondsAboveTarget: number;
  rescales: Integer;
  peakReplicas: Integer;
  /** With this as `--replicas`, `simulate` gives these totals on that part. */
  startReplicas: Integer;
}

/** One field in which a spec differs from today's, in words. */
export interface FieldChange {
  field: string;
  from: string;
  to: string;
}

export interface TunedSpec {
  /** A whole autoscaling/v2 spec. */
  spec: Record<string, unknown>;
  changes: FieldChange[];
  searched: PartTotals;
  heldOut: PartTotals;
}

export interface Alternative extends TunedSpec {
  /** Than the recommendation, or than today's spec where there is none, on the searched part. */
  role: Role;
}

/** In 30 days at the rate of the held-out part. A cost is negative. */
export interface Gain {
  podHoursSaved: number;
  /** Of cpu requested. Null if the request is not known. */
  coreHoursSaved: number | null;
  secondsOverloadAvoided: number;
}

export interface TunedLoad {
  /** The file, or the Prometheus. */
  source: string;
  /** @format date-time */
  start?: string;
  /** `--load-factor`, where it is not 1. */
  factor?: number;
  searchedSeconds: number;
  heldOutSeconds: number;
}

export interface Tuning extends HpaIdentity {
  /** The ScaledObject that makes this HPA. */
  scaledObject?: string;
  verdict: TuningVerdict;
  reason: TuningReason;
  summary: string;
  /** Null if there is none, as are `today` and the totals of `current`. */
  load: TunedLoad | null;
  /** Over the whole load. */
  today: Habits | null;
  current: {
    spec: Record<string, unknown>;
    searched: PartTotals | null;
    heldOut: PartTotals | null;
  };
  recommended: TunedSpec | null;
  /** The search's answer, where the held-out part turned it down. */
  rejected?: TunedSpec;
  alternatives: Alternative[];
  gain: Gain | null;
  specsTried: Integer;
  /** Those that make the verdict `FixFirst`. */
  findings: Finding[];
  /** The load was recorded at a cpu limit or at the maximum, so demand may have been higher. */
  loadIsLowerBound: boolean;
  /** What weakens this answer. */
  caveats: string[];
  /** What really ran, where the load shows it, beside the simulation of today's spec. */
  actual?: Actual;
  capacity: UsedCapacity[];
  assumptions: string[];
  notModelled: string[];
  settings: Setting[];
  controllerFlagsVisible: boolean;
  /** The recommendation as a unified diff of the spec's YAML. */
  diff: string | null;
  /** How to apply the recommendation, or what to fix first. Shaped like a finding's. */
  fix: string | null;
  fixSteps: FixStep[];
}
