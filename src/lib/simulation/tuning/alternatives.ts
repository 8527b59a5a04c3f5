// A cheaper and a safer spec next to a given one, chosen on the searched days.
import type { Setup } from '../setup.ts';
import type { Choice } from './knobs.ts';
import { WORTH } from './margins.ts';
import { scoreOf, type Score } from './score.ts';
import type { Trial } from './search.ts';
import { MINIMUM, TARGET, WINDOW, type Space } from './space.ts';

export type Role = 'cheaper' | 'safer';

/** The fields that are moved, in this order, and by how many steps. */
const MOVES = [
  { index: TARGET, steps: [1, 2, 3, 4] },
  { index: WINDOW, steps: [1, 2] },
  { index: MINIMUM, steps: [1, 2, 3] },
  { index: TARGET, steps: [6, 8, 11] },
];

/** A safer spec is worth showing at this share of the overload. */
const MUCH_SAFER = 0.7;

function neighbours({ knobs, today, lastTarget }: Space, from: Choice, way: 1 | -1): Choice[] {
  return MOVES.flatMap(({ index, steps }) =>
    steps
      .map((step) => (from[index] ?? 0) + way * step)
      .filter((place) => knobs[index]?.edits[place])
      .map((place) => from.with(index, place)),
  ).filter(
    (choice) => choice.join() !== today.join() && (choice[TARGET] ?? 0) <= lastTarget(choice, 1),
  );
}

/** The nearest that is clearly so, else the nearest that is so at all. */
function nearest(
  space: Space,
  setup: Setup,
  choices: Choice[],
  isClear: (score: Score) => boolean,
  isAtAll: (score: Score) => boolean,
): Trial | undefined {
  let second: Trial | undefined;
  for (const choice of choices) {
    const hpa = space.hpaAt(choice);
    const trial = { choice, ...space.withRoom({ hpa, score: scoreOf(hpa, setup) }) };
    if (isClear(trial.score)) return trial;
    if (isAtAll(trial.score)) second ??= trial;
  }
  return second;
}

export type Base = Pick<Trial, 'choice' | 'score'>;

function cheaperThan({ choice, score: own }: Base, space: Space, setup: Setup): Trial | undefined {
  return nearest(
    space,
    setup,
    neighbours(space, choice, 1),
    ({ podHours }) => podHours <= own.podHours * (1 - WORTH.change),
    ({ podHours }) => podHours <= own.podHours * (1 - WORTH.field),
  );
}

/** Where there is no overload to take away, safer means more pods in hand. */
function saferThan({ choice, score: own }: Base, space: Space, setup: Setup): Trial | undefined {
  return nearest(
    space,
    setup,
    neighbours(space, choice, -1),
    ({ secondsOverloaded, podHours }) =>
      secondsOverloaded <= own.secondsOverloaded * MUCH_SAFER && podHours > own.podHours,
    ({ secondsOverloaded }) => secondsOverloaded < own.secondsOverloaded,
  );
}

export function alternativeTo(
  base: Base,
  role: Role,
  space: Space,
  setup: Setup,
): Trial | undefined {
  return (role === 'cheaper' ? cheaperThan : saferThan)(base, space, setup);
}
