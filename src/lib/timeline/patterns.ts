// What shows only over several changes of the count.
import { FLAPPING } from '../findings/alarm-levels.ts';
import type { ManagedFieldsEntry } from '../kube/objects/metadata.ts';
import type { Witnessed } from '../memory/case.ts';
import { formatDuration, MINUTE } from '../util/time.ts';

/** How far back changes are remembered. */
export const MEMORY = 30 * MINUTE;

export interface CountChange {
  at: number;
  from: number;
  to: number;
  byHpa: boolean;
  writer?: ManagedFieldsEntry;
}

export function recent(changes: CountChange[], now: number): CountChange[] {
  return changes.filter(({ at }) => now - at <= MEMORY).slice(-100);
}

/** The latest other writer, and each time that it undid a rescale of the HPA's. */
export function witnessedOverwrites(changes: CountChange[]): Witnessed | undefined {
  const undoings = changes.filter(
    ({ byHpa, to, from }, index) =>
      !byHpa && to > 0 && from > 0 && (changes[index - 1]?.byHpa ?? changes[index + 1]?.byHpa),
  );
  const writer = undoings.at(-1)?.writer;
  const times = undoings
    .filter((change) => change.writer?.manager === writer?.manager)
    .map(({ at }) => at);
  return times.length > 0 ? { writer, times } : undefined;
}

export function reversalsIn(rises: boolean[]): number {
  return rises.filter((up, index) => index > 0 && up !== rises[index - 1]).length;
}

/** Says how the HPA is flapping, if it is. Changes by others make it a fight instead. */
export function flapping(changes: CountChange[]): string | undefined {
  const own = changes.slice(changes.findLastIndex(({ byHpa }) => !byHpa) + 1);
  const reversals = reversalsIn(own.map(({ from, to }) => to > from));
  if (reversals < FLAPPING.reversalsWatched) return undefined;
  const counts = own.flatMap(({ from, to }) => [from, to]);
  const span = formatDuration((own.at(-1)?.at ?? 0) - (own[0]?.at ?? 0));
  return `It changed direction ${reversals} times in ${span}, between ${Math.min(...counts)} and ${Math.max(...counts)} replicas. A longer scale-down window would calm it.`;
}
