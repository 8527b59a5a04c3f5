import type { Settings } from '../decision/settings.ts';
import { checkManifest } from '../kube/hpa-validation.ts';
import { normalizeHpa, refText, type Hpa } from '../kube/hpa.ts';
import { candidateOf, type SpecEdits } from '../simulation/candidate.ts';
import { howToApply } from '../simulation/how-to-apply.ts';
import type { Subject } from '../snapshot/subject.ts';
import { readFiles } from '../sources/files/read-files.ts';
import { UserError } from '../util/errors.ts';
import type { Reporter } from './inquiry.ts';

/** The spec in a --with file, as if it were applied to this HPA. */
async function specFrom(file: string, current: Hpa, { note }: Reporter): Promise<Hpa> {
  const { hpas, workloads } = await readFiles([file], { names: [], labels: [] }, note);
  const chosen =
    hpas.length === 1 ? hpas[0] : hpas.find(({ metadata }) => metadata.name === current.name);
  if (!chosen)
    throw new UserError(
      `${file} holds no HPA${hpas.length > 0 ? ` named ${current.name}` : ''}`,
      "Give --with the HPA's manifest as it would be applied.",
    );
  if (workloads.length > 0)
    note(
      `Only the HPA in ${file} is the candidate; its workload is not read. Try other requests with --requests.`,
    );
  return normalizeHpa({ ...current.object, spec: chosen.spec });
}

/** The spec to try and how to apply it; undefined if none was given. */
export async function candidateFrom(
  { edits, candidateFile: file }: { edits: SpecEdits; candidateFile?: string },
  subject: Subject,
  { featureGates, rules }: Settings,
  reporter: Reporter,
) {
  const current = subject.hpa;
  const edited = Object.values(edits).some((edit) => edit !== undefined);
  if (!edited && file === undefined) {
    // With no candidate, a manifest is itself the spec on trial.
    checkManifest(current);
    return undefined;
  }
  const base = file === undefined ? current : await specFrom(file, current, reporter);
  const scalesToZero = featureGates.HPAScaleToZero ?? rules.scalesFromZero;
  const { hpa, patch } = candidateOf(current, base, edits, scalesToZero);
  if (refText(hpa.target) !== refText(current.target)) {
    reporter.note(
      `The candidate scales ${refText(hpa.target)}, and is simulated on the pods and load of ${refText(current.target)}.`,
    );
  }
  return { hpa, fix: patch && howToApply(subject, patch, edited ? undefined : file) };
}
