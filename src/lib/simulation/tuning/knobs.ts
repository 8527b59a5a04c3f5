// What the search may change in a spec, and the values that it may choose from.
import { toleranceOf, windowOf, type Settings } from '../../decision/settings.ts';
import { DEFAULT_RULES, type Direction, type Hpa, type Policy } from '../../kube/hpa.ts';
import type { ScalingRulesSpec } from '../../kube/objects/hpa.ts';
import { SECOND } from '../../util/time.ts';
import type { Spec } from './spec.ts';

type Edit = (spec: Spec) => void;

/** One field and its values, from the safest to the boldest. */
export interface Knob {
  edits: Edit[];
  /** The place of today's value, whose edit does nothing. */
  today: number;
  /** How bold each value is. */
  levels: number[];
}

/** The place of one value on each knob. */
export type Choice = number[];

/** Today's value among the others. One that is no more or less bold than today's is no choice. */
export function knobOf<T>(
  today: T,
  others: T[],
  boldness: (value: T) => number,
  write: (spec: Spec, value: T) => void,
): Knob {
  const sorted = others.toSorted((a, b) => boldness(a) - boldness(b));
  const safer = sorted.filter((value) => boldness(value) < boldness(today));
  const bolder = sorted.filter((value) => boldness(value) > boldness(today));
  const editOf = (value: T): Edit => {
    return (spec) => write(spec, value);
  };
  return {
    edits: [...safer.map(editOf), () => undefined, ...bolder.map(editOf)],
    today: safer.length,
    levels: [...safer, today, ...bolder].map(boldness),
  };
}

export function noBolder({ edits, today, levels }: Knob): Knob {
  return { edits: edits.slice(0, today + 1), today, levels: levels.slice(0, today + 1) };
}

function setRules(spec: Spec, direction: Direction, fields: ScalingRulesSpec): void {
  spec.behavior = { ...spec.behavior, [direction]: { ...spec.behavior?.[direction], ...fields } };
}

const WINDOWS: Record<Direction, number[]> = {
  scaleUp: [0, 60],
  scaleDown: [60, 180, 300, 600, 900, 1800, 3600],
};

export function windowKnob(hpa: Hpa, direction: Direction, settings: Settings): Knob {
  const today = windowOf(hpa, direction, settings) / SECOND;
  const isUp = direction === 'scaleUp';
  return knobOf(
    today,
    WINDOWS[direction],
    (seconds) => (isUp ? seconds : -seconds),
    (spec, seconds) => setRules(spec, direction, { stabilizationWindowSeconds: seconds }),
  );
}

const percent = (value: number, periodSeconds: number): Policy => ({
  type: 'Percent',
  value,
  periodSeconds,
});
const pods = (value: number, periodSeconds: number): Policy => ({
  type: 'Pods',
  value,
  periodSeconds,
});

const POLICIES: Record<Direction, Policy[][]> = {
  scaleUp: [DEFAULT_RULES.scaleUp.policies, [pods(4, 15), percent(300, 15)]],
  scaleDown: [
    DEFAULT_RULES.scaleDown.policies,
    [percent(50, 300)],
    [percent(20, 300)],
    [percent(10, 600)],
  ],
};

/** `replicas` is a usual count, at which a policy in pods compares with one in percent. */
export function policyKnob(hpa: Hpa, direction: Direction, replicas: number): Knob {
  const today = (hpa.behavior ?? DEFAULT_RULES)[direction];
  const pace = ({ selectPolicy, policies }: Pick<typeof today, 'selectPolicy' | 'policies'>) =>
    (selectPolicy === 'Min' ? Math.min : Math.max)(
      ...policies.map(
        ({ type, value, periodSeconds }) =>
          (type === 'Pods' ? value : (value * replicas) / 100) / periodSeconds,
      ),
    );
  // Whoever switched a direction off had a reason that the load does not show.
  const others = today.selectPolicy === 'Disabled' ? [] : POLICIES[direction];
  return knobOf<Parameters<typeof pace>[0]>(
    today,
    others.map((policies) => ({ selectPolicy: 'Max', policies })),
    (rules) => (direction === 'scaleUp' ? -pace(rules) : pace(rules)),
    (spec, { policies }) =>
      setRules(spec, direction, {
        ...(today.selectPolicy === 'Min' && { selectPolicy: 'Max' }),
        policies,
      }),
  );
}

const TOLERANCES: Record<Direction, number[]> = {
  scaleUp: [0.05, 0.1],
  scaleDown: [0.05, 0.1, 0.2],
};

export function toleranceKnob(hpa: Hpa, direction: Direction, settings: Settings): Knob {
  return knobOf(
    toleranceOf(hpa, direction, settings),
    settings.rules.perHpaTolerance ? TOLERANCES[direction] : [],
    // The controller's float for 50m is not the nearest to 0.05.
    (tolerance) => Math.round(tolerance * 1e6) * (direction === 'scaleUp' ? 1 : -1),
    (spec, tolerance) => setRules(spec, direction, { tolerance: `${tolerance * 1000}m` }),
  );
}
