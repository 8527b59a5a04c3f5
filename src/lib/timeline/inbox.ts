import type { Hpa } from '../kube/hpa.ts';
import type { LastSync } from '../kube/last-sync.ts';
import type { ManagedFieldsEntry } from '../kube/objects/metadata.ts';
import { isHpaManager, isManual } from '../kube/writers.ts';
import type { Subject } from '../snapshot/subject.ts';

/** A change of the target's count. */
export interface Move {
  at: number;
  from: number;
  to: number;
  /** The owner of the count just after the write. */
  writer?: ManagedFieldsEntry;
  /** The HPA's surroundings just before it. */
  before: Subject;
  duringGap: boolean;
}

/** The HPA with a status that a sync has just written. */
export type Synced = Hpa & { lastSync: LastSync };

export type Happening =
  | { type: 'sync'; at: number; status: Synced }
  /** `status` is that of the sync that made the move, if the HPA made it and wrote one. */
  | { type: 'move'; at: number; move: Move; status?: Synced };

function mayBeByHpa({ writer, duringGap }: Move, hpa: Hpa): boolean {
  if (duringGap) return false;
  // Some kinds record no manager, and the controller's name is known only once it has written a status.
  return (
    !writer ||
    isHpaManager(writer, hpa) ||
    (!hpa.lastSync && writer.subresource === 'scale' && !isManual(writer))
  );
}

/** What has happened to one HPA since its last poll. A rescale is paired with the status that reports it. */
export class Inbox {
  private happenings: Happening[] = [];
  private rescaleStatuses: { at: number; status: Synced }[] = [];

  get holdsMove(): boolean {
    return this.happenings.some(({ type }) => type === 'move');
  }

  get isEmpty(): boolean {
    return this.happenings.length === 0;
  }

  addMove(move: Move): void {
    this.happenings.push({ type: 'move', at: move.at, move });
  }

  addStatus(status: Synced, at: number): void {
    if (status.lastSync.rescaled) this.rescaleStatuses.push({ at, status });
    else this.happenings.push({ type: 'sync', at, status });
  }

  /**
   * Takes out, in order, what happened up to `until`. It stops at a rescale whose status may yet
   * come: the two arrive on different streams, up to `patience` apart.
   */
  take(hpa: Hpa, until: number, patience: number, mayWait = true): Happening[] {
    const taken: Happening[] = [];
    for (const happening of this.happenings) {
      if (happening.at > until && mayWait) break;
      if (happening.type === 'move' && mayBeByHpa(happening.move, hpa)) {
        happening.status = this.claimStatus(happening.move, patience);
        if (!happening.status && mayWait && until - happening.at < patience) break;
      }
      taken.push(happening);
    }
    this.happenings = this.happenings.slice(taken.length);
    const oldestWanted = (this.happenings[0]?.at ?? until) - patience;
    this.rescaleStatuses = this.rescaleStatuses.filter(({ at }) => at >= oldestWanted);
    return taken;
  }

  private claimStatus({ at, from, to }: Move, patience: number): Synced | undefined {
    const index = this.rescaleStatuses.findIndex(
      ({ at: written, status: { lastSync } }) =>
        lastSync.currentReplicas === from &&
        lastSync.desiredReplicas === to &&
        Math.abs(written - at) <= patience,
    );
    return index < 0 ? undefined : this.rescaleStatuses.splice(index, 1)[0]?.status;
  }
}
