/** A small seeded generator (a 32-bit LCG with a mixing step), so that every run is repeatable. */
export function seeded(seed) {
  let state = Math.imul(seed + 1, 0x9e3779b1);
  const next = () => {
    state = (Math.imul(state, 1664525) + 1013904223) | 0;
    const mixed = Math.imul(state ^ (state >>> 15), 0x85ebca6b);
    return ((mixed ^ (mixed >>> 13)) >>> 0) / 2 ** 32;
  };
  const int = (least, most) => least + Math.floor(next() * (most - least + 1));
  return { int, chance: (p) => next() < p, pick: (items) => items[int(0, items.length - 1)] };
}

export const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));
