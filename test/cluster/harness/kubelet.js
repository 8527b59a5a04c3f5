import { setTimeout as sleep } from 'node:timers/promises';
import { at, podOf, workloadOf } from '../../support/objects.js';
import { keyOf } from './stage.js';

/**
 * Stands in for the workload controllers and the kubelet: staged Deployments get as many pods as
 * they ask for, each Ready `startup` milliseconds later. Also logs every change of a count.
 * New pods claim to be hours old, unless the scenario has `podsShowAge`.
 */
export class Kubelet {
  /** By scenario key: `{ scenario, pods: [{ object, ready }], moves: [{ time, from, to }] }`. */
  workloads = new Map();

  constructor(plane, scenarios, { follow = true } = {}) {
    Object.assign(this, { plane, follow });
    for (const scenario of scenarios) {
      const pods = scenario.pods.map((pod, index) => ({
        object: podOf(scenario, pod, index, Date.now()).object,
        ready: true,
      }));
      this.workloads.set(keyOf(scenario), {
        scenario,
        pods,
        replicas: workloadOf(scenario).spec.replicas,
        moves: [],
        made: pods.length,
        queue: Promise.resolve(),
      });
    }
  }

  async start() {
    this.stopWatching = await this.plane.api.watch('/apis/apps/v1/deployments', ({ object }) => {
      const workload = object.spec && this.workloads.get(keyOf(object.metadata));
      if (!workload || workload.replicas === object.spec.replicas) return;
      workload.moves.push({ time: Date.now(), from: workload.replicas, to: object.spec.replicas });
      workload.replicas = object.spec.replicas;
      if (this.follow) workload.queue = workload.queue.then(() => this.converge(workload));
    });
    return this;
  }

  async stop() {
    this.stopWatching();
    this.stopped = true;
    await Promise.all([...this.workloads.values()].map(({ queue }) => queue));
  }

  async converge(workload) {
    const { api, adapter } = this.plane;
    const { scenario, pods, replicas } = workload;
    const work = [api.patch(workloadOf(scenario), { status: { replicas } }, '/status')];
    // The newest go first, as with a ReplicaSet.
    for (const { object } of pods.splice(replicas)) {
      adapter.samples.get(scenario.namespace)?.delete(object.metadata.name);
      work.push(api.delete(object));
    }
    while (pods.length < replicas) {
      const template = { ...scenario.pods[0], name: `${scenario.name}-${workload.made++}` };
      const { object } = podOf(scenario, template, 0, Date.now());
      const pod = { object, ready: false };
      pods.push(pod);
      const { status, ...pending } = object;
      work.push(api.create(pending).then(() => void this.startUp(workload, pod, status)));
    }
    await Promise.all(work);
  }

  async startUp({ scenario, pods }, pod, asOld) {
    const startTime = at(Date.now(), 0);
    await sleep(scenario.startup ?? 0);
    if (this.stopped || !pods.includes(pod)) return;
    const conditions = [{ type: 'Ready', status: 'True', lastTransitionTime: at(Date.now(), 0) }];
    const status = scenario.podsShowAge ? { ...asOld, startTime, conditions } : asOld;
    await this.plane.api.patch(pod.object, { status }, '/status').catch(() => {});
    pod.ready = true;
  }

  /** Samples of this usage, taken now of each Ready pod of a workload. */
  scrape(scenario, usage, window = '1s') {
    const ready = this.workloads.get(keyOf(scenario)).pods.filter((pod) => pod.ready);
    return ready.map(
      ({
        object: {
          metadata: { name, namespace, labels },
        },
      }) => ({
        metadata: { name, namespace, labels },
        timestamp: new Date().toISOString(),
        window,
        containers: [{ name: 'app', usage }],
      }),
    );
  }

  /** Like metrics-server, it has no sample of a pod that is gone. */
  serve(scenario, samples) {
    const { pods } = this.workloads.get(keyOf(scenario));
    const names = new Set(pods.map(({ object }) => object.metadata.name));
    for (const sample of samples)
      if (names.has(sample.metadata.name)) this.plane.adapter.setSample(sample);
  }

  /** Gives each Ready pod of a workload this usage. */
  measure(scenario, usage) {
    this.serve(scenario, this.scrape(scenario, usage));
  }
}
