import { groupBy } from '../util/lists.ts';
import type { StringMap } from '../kube/objects/fields.ts';
import { matches, type Selector } from '../kube/selector.ts';

/** Finds the objects a selector matches without testing every object against every selector. */
export class LabelIndex<T extends { metadata: { labels?: StringMap } }> {
  private readonly byKey = new Map<string, Map<string | undefined, T[]>>();

  constructor(private readonly items: T[]) {}

  select(selector: Selector): T[] {
    let candidates = this.items;
    for (const { key, operator, values } of selector) {
      if (operator !== '=') continue;
      const withValue = this.valuesOf(key).get(values[0]) ?? [];
      if (withValue.length < candidates.length) candidates = withValue;
    }
    return candidates.filter(({ metadata }) => matches(selector, metadata.labels));
  }

  private valuesOf(key: string): Map<string | undefined, T[]> {
    const values =
      this.byKey.get(key) ?? groupBy(this.items, ({ metadata }) => metadata.labels?.[key]);
    this.byKey.set(key, values);
    return values;
  }
}
