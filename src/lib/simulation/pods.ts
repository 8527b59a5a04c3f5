import type { ListedPod } from '../decision/trace.ts';
import { windowOpening, type Setup } from './setup.ts';

/** Pods that one sync added. */
interface Batch {
  createdAt: number;
  readyAt: number;
  count: number;
}

interface Removal {
  at: number;
  readyAt: number;
  count: number;
}

/**
 * The simulated workload. A pod is Pending, then Ready without a sample for one lag, then for another
 * has a sample whose window began before it was Ready. After that it is like all the older ones.
 */
export class Pods {
  replicas: number;
  ready: number;
  /** How many shared the demand when the latest samples were taken. */
  readyWhenSampled: number;
  /** Equal for two moments at which the controller would find the same pods. */
  state: number | string;
  /** Until then all of the above stands, unless the count is changed. */
  changesAt = Infinity;

  private old: number;
  /** Oldest first. */
  private readonly young: Batch[] = [];
  private readonly removals: Removal[] = [];

  constructor(private readonly setup: Setup) {
    this.replicas = this.ready = this.readyWhenSampled = this.state = this.old = setup.replicas;
  }

  advanceTo(now: number): void {
    if (now < this.changesAt) return;
    const { young, removals } = this;
    const lag = this.setup.metricsLag;
    const sampledAt = now - lag;
    while (young[0] && young[0].readyAt <= windowOpening(now, lag)) {
      this.old += young[0].count;
      young.shift();
    }
    while (removals[0] && removals[0].at < sampledAt) removals.shift();

    let [sampled, unsampled, ages] = [this.old, 0, ''];
    this.changesAt = removals.length > 0 ? now : Infinity;
    for (const { readyAt, count } of young) {
      if (readyAt <= sampledAt) {
        sampled += count;
        // Whether the controller trusts such a sample depends on the pod's age.
        ages += ` ${count}@${now - readyAt}`;
      } else if (readyAt <= now) unsampled += count;
      this.changesAt = Math.min(this.changesAt, readyAt);
    }
    this.ready = sampled + unsampled;
    this.readyWhenSampled = sampled;
    for (const { readyAt, count } of removals) {
      if (readyAt <= sampledAt) this.readyWhenSampled += count;
    }
    this.state = young.length > 0 ? `${this.replicas} ${this.old} ${unsampled}${ages}` : this.old;
  }

  scaleTo(desired: number, now: number): void {
    const { young, removals, replicas } = this;
    // Even with no start-up time, a sample taken at this moment knows nothing of the new pods.
    const readyAt = now + Math.max(1, this.setup.startup);
    if (desired > replicas) young.push({ createdAt: now, readyAt, count: desired - replicas });
    // As in a ReplicaSet, the youngest go first.
    for (let surplus = replicas - desired; surplus > 0;) {
      const batch = young.at(-1);
      const count = Math.min(surplus, batch?.count ?? surplus);
      const since = batch?.readyAt ?? -Infinity;
      if (!batch) this.old -= count;
      else if ((batch.count -= count) === 0) young.pop();
      if (since <= now) {
        this.ready -= count;
        removals.push({ at: now, readyAt: since, count });
      }
      surplus -= count;
    }
    this.replicas = desired;
    this.changesAt = now;
  }

  /** As the controller lists them, with one entry for all that are alike. */
  list(now: number): ListedPod[] {
    const spec = this.setup.podSpec;
    const batches = [{ createdAt: -Infinity, readyAt: -Infinity, count: this.old }, ...this.young];
    return batches
      .filter(({ count }) => count > 0)
      .map(({ createdAt, readyAt, count }, index) => ({
        name: String(index),
        copies: count,
        phase: readyAt <= now ? 'Running' : 'Pending',
        ready: readyAt <= now ? { status: 'True', since: readyAt } : undefined,
        startedAt: createdAt,
        terminating: false,
        spec,
      }));
  }
}
