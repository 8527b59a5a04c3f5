import { printable, shellWord } from '../util/safe-text.ts';
import type { FixStep } from './fix.ts';

/** A fix as the output gives it: as text, and as data. */
export interface WordedFix {
  /** One step a line. A line that starts with two spaces is a command or snippet to copy. */
  fix: string;
  fixSteps: FixStep[];
}

/** A command's words, each quoted for a shell. */
export function commandWords({ args, stdin }: Extract<FixStep, { type: 'Kubectl' }>): string[] {
  const pipe = stdin === undefined ? [] : ['echo', shellWord(stdin), '|'];
  return [...pipe, 'kubectl', ...args.map(shellWord)];
}

/** Steps are cleaned one by one, so that text from the cluster cannot start a line of its own. */
function lineOf(step: FixStep): string {
  switch (step.type) {
    case 'Advice':
      return printable(step.text).trim();
    case 'Snippet':
      return `  ${printable(step.text)}`;
    case 'Kubectl':
      return `  ${commandWords(step).join(' ')}`;
  }
}

/** `kubectlFlags` point each command at the cluster that was read. */
export function wordFix(steps: FixStep[], kubectlFlags: string[]): WordedFix {
  const fixSteps = steps.map((step) =>
    step.type === 'Kubectl' ? { ...step, args: [...kubectlFlags, ...step.args] } : step,
  );
  return { fix: fixSteps.map(lineOf).join('\n'), fixSteps };
}
