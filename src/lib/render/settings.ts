import type { Explanation, Setting } from '../explain/explanation.ts';
import { groupBy } from '../util/lists.ts';

const NAMES: Record<string, string> = {
  'downscale-stabilization': 'scale-down window',
  'kubernetes-version': 'Kubernetes',
};

/** The controller settings that bear on a result, grouped by where they came from. */
export function settingsText(
  { settings, controllerFlagsVisible }: Pick<Explanation, 'settings' | 'controllerFlagsVisible'>,
  wide: boolean,
): string {
  const sourceText = ({ name, source }: Setting): string => {
    if (source !== 'default')
      return { cluster: 'from the cluster', flag: 'set by flag', hpa: 'from the HPA' }[source];
    if (name === 'kubernetes-version') return 'default; version not visible';
    return controllerFlagsVisible ? 'defaults, as in the cluster' : 'defaults; flags not visible';
  };
  const shown = settings.filter(
    ({ used, value, source }) => used || source === 'flag' || (wide && value !== ''),
  );
  return [...groupBy(shown, sourceText)]
    .map(([source, group]) => {
      const values = group.map(
        ({ name, value }) => `${NAMES[name] ?? name.replaceAll('-', ' ')} ${value}`,
      );
      return `${values.join(', ')} (${source})`;
    })
    .join('; ');
}
