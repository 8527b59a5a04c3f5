import { setTimeout as sleep } from 'node:timers/promises';
import { hpaKey, normalizeHpa, type Hpa } from '../../../kube/hpa.ts';
import type { Workload } from '../../../kube/objects/workload.ts';
import { referenceTo, targetKey, type ApiResource } from '../../../kube/target.ts';
import type { Entry } from '../../../snapshot/entry.ts';
import type { Selection } from '../../../snapshot/selection.ts';
import type { Timeline } from '../../../timeline/timeline.ts';
import { UserError } from '../../../util/errors.ts';
import { formatDuration, MINUTE, SECOND } from '../../../util/time.ts';
import { capitalize, withoutPeriod } from '../../../util/words.ts';
import { ApiError } from '../api-error.ts';
import type { Client } from '../client.ts';
import { resourcePath } from '../paths.ts';
import { orError, Reader } from '../reader.ts';
import type { Observation } from './mirror.ts';
import { followsObject, Poller } from './poller.ts';
import { hpaSources, isNarrow, podSources, targetSources } from './sources.ts';
import { Stream, type Followed, type StreamHost } from './stream.ts';

/** Long enough for the status that follows a rescale to arrive. */
const SETTLE = 60;
const HEARTBEAT = 250;
/** A heartbeat that is this late means that the machine was asleep. */
const OVERSLEPT = 3 * SECOND;
const MOST_POLLED_EARLY = 8;

/** Keeps the streams and polls of one live watch going, and feeds what they see to `record`. */
export class Session implements StreamHost {
  private readonly streams = new Map<string, Stream>();
  private readonly broken = new Set<Stream>();
  private readonly poller: Poller;
  private readonly announced = new Set<string>();
  private discovery: Reader;
  private lookedAroundAt = -Infinity;
  private wake = new AbortController();
  private crash?: { error: unknown };
  private reconnected = false;

  constructor(
    readonly client: Client,
    private readonly selection: Selection,
    private readonly hpaResource: ApiResource,
    private readonly timeline: Timeline,
    private readonly record: (entry: Entry) => void,
  ) {
    this.poller = new Poller(client, this);
    this.discovery = new Reader(client);
  }

  store = () => this.timeline.store;
  period = (): number => this.timeline.settings.syncPeriod;

  take = (change: Observation, time = this.client.now()): void => {
    const workload =
      change.op === 'put' && change.collection === 'workloads' && 'kind' in change.item
        ? (change.item as Workload)
        : undefined;
    const target = workload && {
      namespace: workload.metadata.namespace,
      target: referenceTo(workload),
    };
    const scale =
      target &&
      followsObject(this.store(), target) &&
      this.store().get('scales', target.namespace, targetKey(target.target));
    this.record({ time, ...change });
    // A custom kind's count is read from /scale, which cannot be watched; its object stands in.
    if (scale && scale.spec?.replicas !== workload.spec?.replicas) {
      this.record({
        time,
        op: 'put',
        collection: 'scales',
        item: { ...scale, spec: { replicas: workload.spec?.replicas } },
      });
    }
    if (this.urgent().length > 0) this.wake.abort();
  };

  broke = (stream: Stream, why: string): void => {
    // Events only add detail, and their quiet watch expires in the ordinary course of things.
    if (stream.source.collection !== 'events') this.disconnect(why, [stream]);
  };

  caughtUp = (stream: Stream): void => {
    if (!this.broken.delete(stream) || this.broken.size > 0) return;
    this.reconnected = true;
    this.wake.abort();
  };

  mustPoll = (what: string): void => {
    if (this.announced.has(what)) return;
    this.announced.add(what);
    const message = `No permission to watch ${what}, so they are polled every ${formatDuration(this.period())}; a change undone in between is missed.`;
    this.take({ op: 'notice', message });
  };

  async run(stop: AbortSignal): Promise<void> {
    let beat = this.client.now();
    const heartbeat = setInterval(() => {
      const [last, now] = [beat, (beat = this.client.now())];
      if (now - last > Math.max(OVERSLEPT, this.period()))
        this.startOver('This machine was asleep or suspended.', last);
    }, HEARTBEAT);
    const stopped = new Promise((resolve) => stop.addEventListener('abort', resolve));
    try {
      await Promise.race([this.loop(stop), stopped]);
    } finally {
      clearInterval(heartbeat);
      for (const stream of this.streams.values()) stream.stop(false);
    }
  }

  /** A few HPAs are polled at each sync that shows, which keeps the polls in step with the controller. */
  private urgent(): string[] {
    const { moved, synced } = this.timeline.urgent;
    return [
      ...new Set([...moved, ...(this.timeline.trackers.size <= MOST_POLLED_EARLY ? synced : [])]),
    ];
  }

  private async loop(stop: AbortSignal): Promise<void> {
    for (let due = 0; !stop.aborted;) {
      if (this.crash) throw this.crash.error;
      const urgent = this.urgent();
      const whole =
        Date.now() >= due ||
        this.reconnected ||
        urgent.length > MOST_POLLED_EARLY ||
        isNarrow(this.selection);
      if (whole) due = Date.now() + this.period();
      this.timeline.urgent.moved.clear();
      this.timeline.urgent.synced.clear();
      this.wake = new AbortController();
      if (this.broken.size === 0) await this.round(whole ? undefined : urgent);
      const { signal } = this.wake;
      await sleep(Math.max(0, due - Date.now()), undefined, { signal }).catch(() => undefined);
      // In a large fleet something is always moving, so early polls are spaced out.
      if (signal.aborted)
        await sleep(Math.min(Math.max(SETTLE, this.timeline.trackers.size), this.period() / 4));
    }
  }

  private async round(namespaces: string[] | undefined): Promise<void> {
    let asked = Date.now();
    try {
      const hpas = await this.adjustStreams();
      const due = hpas.filter(({ namespace }) => namespaces?.includes(namespace) ?? true);
      const scope = isNarrow(this.selection) ? undefined : { namespace: this.selection.namespace };
      asked = Date.now();
      const [deliver] = await Promise.all([
        this.poller.poll(due, scope, namespaces),
        this.checkServer(),
      ]);
      deliver();
      await this.followPods(hpas);
      await this.lookAround();
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      this.startOver(error.message);
    }
    if (this.broken.size > 0) return;
    if (this.reconnected) this.take({ op: 'reconnect' });
    this.reconnected = false;
    this.take({ op: 'decide', took: Date.now() - asked, namespaces });
  }

  /** Tells a lost connection from a metrics outage, which look alike to a poll. */
  private async checkServer(): Promise<void> {
    const answer = await orError(this.client.get('/version'));
    if (!(answer instanceof ApiError)) return;
    if (answer.status === 401) throw new UserError('the credential has expired; log in again');
    if (typeof answer.status !== 'number') throw new UserError(answer.message);
  }

  private async lookAround(): Promise<void> {
    if (Date.now() - this.lookedAroundAt < Math.min(MINUTE, 4 * this.period())) return;
    this.lookedAroundAt = Date.now();
    this.discovery = new Reader(this.client);
    await this.poller.lookAround(
      this.timeline.inventory.subjects([...this.timeline.trackers.keys()]),
    );
  }

  /** Follows the HPAs and the kinds that they scale. Returns the HPAs asked about. */
  private async adjustStreams(): Promise<Hpa[]> {
    await this.keepOnly(['hpas', 'events'], hpaSources(this.selection, this.hpaResource));
    const all = this.store().list('hpas').map(normalizeHpa);
    const hpas = all.filter((hpa) => this.timeline.trackers.has(hpaKey(hpa)));
    const namespaces = new Set(hpas.map(({ namespace }) => namespace));
    const neighbourhood = all.filter(({ namespace }) => namespaces.has(namespace));
    await this.keepOnly(
      ['workloads'],
      await targetSources(neighbourhood, this.selection, this.discovery),
    );
    return hpas;
  }

  private followPods(hpas: Hpa[]): Promise<void> {
    return this.keepOnly(['pods'], podSources(hpas, this.selection, this.store()));
  }

  private async keepOnly(collections: string[], sources: Followed[]): Promise<void> {
    const wanted = new Map(
      sources.map((source) => [resourcePath(source.resource, { ...source.query }), source]),
    );
    for (const [key, stream] of this.streams) {
      if (!collections.includes(stream.source.collection) || wanted.has(key)) continue;
      stream.stop(true);
      this.streams.delete(key);
      this.caughtUp(stream);
    }
    const fail = (error: unknown): void => {
      this.crash = { error };
      this.wake.abort();
    };
    for (const [key, source] of wanted)
      if (!this.streams.has(key)) this.streams.set(key, new Stream(source, this, fail));
    await Promise.all([...this.streams.values()].map(({ listed }) => listed));
  }

  private disconnect(why: string, streams: Stream[], time?: number): void {
    if (this.timeline.disconnectedAt === undefined)
      this.take(
        { op: 'disconnect', message: `${capitalize(withoutPeriod(why))}. Trying again.` },
        time,
      );
    for (const stream of streams) this.broken.add(stream);
    this.reconnected = false;
  }

  /** The connection itself is suspect: drop it, and list everything again. */
  private startOver(why: string, time?: number): void {
    const streams = [...this.streams.values()];
    this.disconnect(
      why,
      streams.filter(({ source }) => source.collection !== 'events'),
      time,
    );
    for (const stream of streams) stream.restart();
    this.client.close();
  }
}
