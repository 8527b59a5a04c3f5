/** What the user asks of a spec, beyond being cheap. */
export interface Wishes {
  /** In place of today's overload: a share of the time, or milliseconds over the whole load. */
  maxOverload?: { share: number } | { time: number };
  min?: number;
  max?: number;
  /** The minimum stands for KEDA's zero, which the model leaves out. */
  keepsMinimum?: boolean;
  /** The places of the metrics whose target nobody can set, as that of KEDA's cron trigger. */
  keptTargets?: number[];
}

export function overloadShare({ maxOverload }: Wishes, duration: number): number | undefined {
  if (!maxOverload) return undefined;
  return 'share' in maxOverload ? maxOverload.share : maxOverload.time / duration;
}
