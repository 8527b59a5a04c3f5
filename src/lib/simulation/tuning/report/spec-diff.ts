// A recommendation as a diff of the object that holds the spec: the HPA, or its ScaledObject.
import { createTwoFilesPatch, FILE_HEADERS_ONLY } from 'diff';
import yaml from 'js-yaml';
import mergePatch from 'json-merge-patch';
import { scaledObjectPatch, triggerEdits } from '../../../findings/keda/scaled-object-change.ts';
import type { Subject } from '../../../snapshot/subject.ts';
import { jsonCopy, type Fields } from '../../../util/json.ts';
import { printable } from '../../../util/safe-text.ts';
import { specOf, type Spec } from '../spec.ts';

/** The merge patch that turns today's spec into this one. */
export function patchTo({ hpa }: Subject, spec: Spec): Fields {
  return (mergePatch.generate(specOf(hpa), spec) as Fields | undefined) ?? {};
}

function unified(name: string, before: object, after: object): string {
  const [old = '', changed = ''] = [before, after].map((fields) =>
    yaml.dump(fields, { lineWidth: -1, noRefs: true, skipInvalid: true }),
  );
  const label = printable(name);
  return createTwoFilesPatch(`a/${label}`, `b/${label}`, old, changed, undefined, undefined, {
    context: 3,
    headerOptions: FILE_HEADERS_ONLY,
  }).trimEnd();
}

function setAt(fields: Fields, [key = '', ...rest]: (string | number)[], value: string): void {
  if (rest.length === 0) fields[key] = value;
  else setAt((fields[key] ??= {}) as Fields, rest, value);
}

/** Undefined if the ScaledObject was not read, or does not show the field to change. */
function scaledObjectDiff(subject: Subject, patch: Fields): string | undefined {
  const { scaledObject } = subject;
  const edits = patch.metrics === undefined ? [] : triggerEdits(subject, patch.metrics);
  if (!scaledObject?.spec.triggers || !edits) return undefined;
  const { metadata, spec } = scaledObject;
  const changed = mergePatch.apply(
    jsonCopy(spec),
    jsonCopy(scaledObjectPatch(subject, patch)),
  ) as Fields;
  for (const { path, value } of edits) setAt(changed, path, value);
  return unified(`scaledobject/${metadata.name}`, { spec: jsonCopy(spec) }, { spec: changed });
}

export function specDiff(subject: Subject, spec: Spec): string {
  const { hpa } = subject;
  return (
    scaledObjectDiff(subject, patchTo(subject, spec)) ??
    unified(`hpa/${hpa.name}`, { spec: specOf(hpa) }, { spec })
  );
}
