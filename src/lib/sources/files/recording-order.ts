// Time alone cannot tell a shuffled recording from a good one, since a clock can be set back.
// So a line is refused only if the objects in it, too, show that it is out of place.
import { nameOf, type Item } from '../../snapshot/collections.ts';
import type { Entry, Put } from '../../snapshot/entry.ts';
import { UserError } from '../../util/errors.ts';
import { formatDuration, SECOND, timeOf } from '../../util/time.ts';

/** A watch takes the server's time once its own is 5 s off, and learns it in whole seconds. */
const CLOCK_JITTER = 12 * SECOND;

interface Place {
  line: number;
  time: number;
}

/** An object from which a replay can learn of a rescale, as one line has it. */
interface State extends Place {
  /** Never goes down for one object. A scale has none. */
  version?: number;
  replicas?: number;
}

function versionAndCount({ collection, item }: Put): Omit<State, keyof Place> | undefined {
  switch (collection) {
    case 'hpas':
      return { version: timeOf((item as Item<'hpas'>).status?.lastScaleTime) ?? 0 };
    case 'workloads': {
      const { metadata, spec } = item as Item<'workloads'>;
      return { version: metadata.generation, replicas: spec?.replicas };
    }
    case 'scales':
      return { replicas: (item as Item<'scales'>).spec?.replicas };
    default:
      return undefined;
  }
}

function identityOf({ collection, item }: Put): string {
  const uid = 'uid' in item.metadata ? item.metadata.uid : undefined;
  return [collection, item.metadata.namespace, nameOf(collection, item), uid].join(' ');
}

/** Checks the lines of one recording, in turn, so that none replays as a rescale that never was. */
export class RecordingOrder {
  private runs = 0;
  private namespace?: string;
  private previous?: Place;
  private lastGapLine = 0;
  /** The last change of each object in this run. */
  private readonly states = new Map<string, State>();
  /** The changes of all runs. */
  private readonly changes = new Map<string, Place>();
  /** The workloads of this run, as JSON. */
  private readonly workloads = new Map<string, string>();
  private readonly warned = new Set<string>();

  constructor(
    private readonly file: string,
    private readonly warn: (message: string) => void,
  ) {}

  check(entry: Entry, line: number): void {
    if (entry.op === 'start') {
      // It may come from another machine, so its time is compared with nothing.
      this.startRun(entry.selection.namespace);
    } else if (entry.op === 'disconnect') {
      // It is dated back to the start of a sleep.
      this.lastGapLine = line;
      return;
    } else {
      if (entry.op === 'put') this.checkObject(entry, line);
      if (entry.op === 'remove') this.workloads.delete(`${entry.namespace} ${entry.name}`);
      this.checkTime({ line, time: entry.time });
    }
    this.previous = { line, time: entry.time };
  }

  private startRun(namespace: string | undefined): void {
    this.runs++;
    this.namespace = namespace;
    this.states.clear();
    this.workloads.clear();
  }

  private checkTime({ line, time }: Place): void {
    const stepBack = (this.previous?.time ?? time) - time;
    if (stepBack <= CLOCK_JITTER) return;
    this.warnOnce(
      'time',
      `${this.file}:${line}: time goes back by ${formatDuration(stepBack)}. A clock was set back, or lines are out of order; they are read as they stand.`,
    );
  }

  private checkObject(entry: Put, line: number): void {
    const seen = versionAndCount(entry);
    if (!seen) return;
    const identity = identityOf(entry);
    const state = { ...seen, line, time: entry.time };
    const last = this.states.get(identity);
    const isChange = last && (last.version !== state.version || last.replicas !== state.replicas);
    if (isChange) {
      if (this.isOlder(state, last)) throw this.refusal(line, `belongs before line ${last.line}`);
      this.checkForRepeat(identity, state);
    }
    if (isChange || !last) this.states.set(identity, state);
    if (this.runs > 1 && this.isFromAnotherWatch(entry)) {
      this.warnOnce(
        'watches',
        `${this.file}:${line}: two watches seem to have recorded to this file at once, so its lines may be out of order.`,
      );
    }
  }

  private isOlder(state: State, last: State): boolean {
    if (state.version === undefined || last.version === undefined) return false;
    if (state.version >= last.version) return false;
    // A second watch's clock may be ahead. After a gap, the cluster may be back from a backup.
    const mayBeInterleaved = this.runs > 1 && this.lastGapLine < last.line;
    return state.time <= last.time || mayBeInterleaved;
  }

  /** Finds a change that was copied, or that two runs both saw. */
  private checkForRepeat(identity: string, state: State): void {
    const change = [identity, state.version ?? state.time, state.replicas].join(' ');
    const first = this.changes.get(change);
    if (first && Math.abs(state.time - first.time) <= CLOCK_JITTER)
      throw this.refusal(state.line, `repeats line ${first.line}`);
    this.changes.set(change, state);
  }

  /** One watch keeps to its namespace, and writes an object only when it has changed. */
  private isFromAnotherWatch({ collection, item }: Put): boolean {
    const { namespace } = item.metadata;
    if (collection === 'hpas') return namespace !== (this.namespace ?? namespace);
    if (collection !== 'workloads') return false;
    const key = `${namespace} ${nameOf(collection, item)}`;
    const before = this.workloads.get(key);
    this.workloads.set(key, JSON.stringify(item));
    return before === this.workloads.get(key);
  }

  private refusal(line: number, problem: string): UserError {
    return new UserError(
      `${this.file}:${line}: this line is out of order: it ${problem}`,
      `Two watches wrote to this file at once, or lines were moved or copied. To open what comes before it, keep the first ${line - 1} lines in another file.`,
    );
  }

  private warnOnce(topic: 'time' | 'watches', message: string): void {
    if (!this.warned.has(topic)) this.warn(message);
    this.warned.add(topic);
  }
}
