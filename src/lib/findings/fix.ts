import { scaledObjectName, type Hpa } from '../kube/hpa.ts';
import { groupOf, type ObjectReference } from '../kube/objects/fields.ts';
import type { Origin } from '../kube/objects/metadata.ts';
import { knownTargetKind } from '../kube/target.ts';
import { printable, shellCommand } from '../util/safe-text.ts';

/** A line to copy, as opposed to prose. */
export interface Verbatim {
  verbatim: string;
}
export type FixStep = string | Verbatim | false | undefined;

export function verbatim(...lines: string[]): Verbatim[] {
  return lines.map((line) => ({ verbatim: line }));
}

export function kubectl(namespace: string, ...words: string[]): Verbatim {
  return { verbatim: shellCommand('kubectl', ...(namespace ? ['-n', namespace] : []), ...words) };
}

export function mergePatch(namespace: string, object: string, patch: object): Verbatim {
  return kubectl(namespace, 'patch', object, '--type=merge', '-p', JSON.stringify(patch));
}

/** Adds to a list by JSON patch, which leaves the entries that are there alone. */
export function appendOperation(
  path: string,
  existing: unknown[] | undefined,
  value: unknown,
): object {
  return existing ? { op: 'add', path: `${path}/-`, value } : { op: 'add', path, value: [value] };
}

export function jsonPatch(namespace: string, object: string, ...operations: object[]): Verbatim {
  return kubectl(namespace, 'patch', object, '--type=json', '-p', JSON.stringify(operations));
}

/** Steps are cleaned one by one, so that text from the cluster cannot start a line of its own. */
export function fix(...steps: FixStep[]): string {
  return steps
    .flatMap((step) => {
      if (!step) return [];
      return typeof step === 'string' ? printable(step).trim() : `  ${printable(step.verbatim)}`;
    })
    .join('\n');
}

/** An object as kubectl takes it: deployment/web, or widget.example.com/web. */
export function objectArgument(reference: ObjectReference): string {
  const group = knownTargetKind(reference)?.builtIn ? '' : groupOf(reference.apiVersion);
  return `${reference.kind.toLowerCase()}${group && `.${group}`}/${reference.name}`;
}

/** Changes an HPA's spec where the change will last: KEDA reverts edits to the HPAs it owns. */
export function changeHpa(hpa: Hpa, spec: object, scaledObjectSpec: object): FixStep[] {
  const owner = scaledObjectName(hpa);
  const { origin } = hpa.object;
  if (origin)
    return [
      `Set this in the spec at ${origin.file}:${origin.line}:`,
      { verbatim: JSON.stringify(spec) },
    ];
  if (!owner) return [mergePatch(hpa.namespace, `hpa/${hpa.name}`, { spec })];
  return [
    `KEDA owns this HPA and reverts edits to it, so change ScaledObject/${owner}:`,
    mergePatch(hpa.namespace, `scaledobject/${owner}`, { spec: scaledObjectSpec }),
  ];
}

/** Where to edit an HPA's metrics or behavior. */
export function specHolder(hpa: Hpa): string {
  const owner = scaledObjectName(hpa);
  return owner ? `ScaledObject/${owner} (KEDA reverts edits to its HPA)` : 'the HPA';
}

export function locationOf(origin: Origin | undefined) {
  return origin && { file: origin.file, line: origin.line };
}
