import type { StringMap } from '../kube/objects/fields.ts';
import { matches, type Requirement, type Selector } from '../kube/selector.ts';
import { remembered, unique } from '../util/lists.ts';

/** The places in the list of the objects that have one label key: all, and by its value. */
interface Places {
  all: number[];
  byValue: Map<string, number[]>;
}

/** Finds the objects a selector matches without testing every object against every selector. */
export class LabelIndex<T> {
  private readonly byKey = new Map<string, Places>();
  private readonly selections = new Map<string, T[]>();

  constructor(
    private readonly items: T[],
    private readonly labelsOf: (item: T) => StringMap | undefined,
  ) {
    for (const [place, item] of items.entries()) {
      for (const [key, value] of Object.entries(labelsOf(item) ?? {})) {
        const places = remembered(this.byKey, key, (): Places => ({ all: [], byValue: new Map() }));
        places.all.push(place);
        remembered(places.byValue, value, () => []).push(place);
      }
    }
  }

  /** The matching objects, in the order in which they were given. */
  select(selector: Selector): T[] {
    return remembered(this.selections, JSON.stringify(selector), () => this.search(selector));
  }

  private search(selector: Selector): T[] {
    const sizeOf = (lists: number[][]) => lists.reduce((total, list) => total + list.length, 0);
    const [narrowest] = selector
      .map((requirement) => this.placesFor(requirement))
      .filter((lists) => lists !== undefined)
      .sort((a, b) => sizeOf(a) - sizeOf(b));
    const places = narrowest?.length === 1 ? narrowest[0] : narrowest?.flat().sort((a, b) => a - b);
    const candidates = places?.map((place) => this.items[place] as T);
    return (candidates ?? this.items).filter((item) => matches(selector, this.labelsOf(item)));
  }

  /** Lists that hold all that can meet a requirement; undefined if lacking the label meets it. */
  private placesFor({ key, operator, values }: Requirement): number[][] | undefined {
    if (operator === '!' || operator === '!=' || operator === 'notin') return undefined;
    const places = this.byKey.get(key);
    if (operator !== '=' && operator !== 'in') return [places?.all ?? []];
    return unique(values).map((value) => places?.byValue.get(value) ?? []);
  }
}
