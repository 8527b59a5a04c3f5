/** An object of any shape. */
export type Fields = Record<string, unknown>;

export function isRecord(value: unknown): value is Fields {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

// For values that no schema has checked. One of the wrong type counts as absent.
export const fieldsIn = (value: unknown): Fields => (isRecord(value) ? value : {});
export const listIn = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);
export const textIn = (value: unknown): string | undefined =>
  typeof value === 'string' ? value : undefined;

export function parseJsonOrSkip(json: string | undefined): unknown {
  try {
    return json === undefined ? undefined : JSON.parse(json);
  } catch {
    return undefined;
  }
}

/** A deep copy without the fields that are undefined. */
export const jsonCopy = <T>(value: T): T => JSON.parse(JSON.stringify(value)) as T;
