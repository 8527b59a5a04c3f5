import type { Explanation } from '../explain/explanation.ts';
import { refText } from '../kube/hpa.ts';
import { printable } from '../util/safe-text.ts';
import { oneLineEach, type Style } from './layout.ts';

function replicasText({ currentReplicas: current, desiredReplicas: desired }: Explanation): string {
  if (current === null) return '?';
  return desired === current ? String(current) : `${current}>${desired ?? '?'}`;
}

function whyText({ headline, reason, certainty }: Explanation): string {
  return certainty === 'Inferred' && reason !== 'Undetermined'
    ? `${headline} (inferred)`
    : headline;
}

/** One line an HPA. Trouble is marked with "!", since colour is never the only sign. */
export function renderExplanationList(
  items: Explanation[],
  withNamespace: boolean,
  style: Style,
): string[] {
  const { wide } = style;
  const cells = (namespace: string, name: string, extra: string[], ...rest: string[]): string[] =>
    [...(withNamespace ? [namespace] : []), name, ...(wide ? extra : []), ...rest].map(printable);
  const rows = items.map((item) =>
    cells(
      item.namespace,
      item.scaledObject?.hasHpa === false ? `so/${item.scaledObject.name}` : item.name,
      [
        refText(item.target),
        String(item.minReplicas),
        String(item.maxReplicas),
        item.agreement.state,
        item.reason,
      ],
      replicasText(item),
      `${item.trouble ? '!' : ' '} ${item.state}`,
      whyText(item),
    ),
  );
  const header = cells(
    'NAMESPACE',
    'NAME',
    ['TARGET', 'MIN', 'MAX', 'CONTROLLER', 'REASON'],
    'PODS',
    '  STATE',
    'WHY',
  );
  return oneLineEach(header, rows, (index) => items[index]?.trouble === true, style);
}
