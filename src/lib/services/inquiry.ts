import type { ControllerFlags } from '../decision/settings.ts';
import type { Selection } from '../snapshot/selection.ts';
import type { ConnectionOptions } from '../sources/cluster/connection/kubeconfig.ts';

/** What a command is asked about, and where to look. */
export interface Inquiry {
  selection: Selection;
  /** Neither a namespace nor all of them was asked for, so a cluster's context names it. */
  usesContextNamespace: boolean;
  /** With files, no cluster is contacted. */
  files?: string[];
  /** The directory of a kustomization to build. `files` is then empty. */
  kustomization?: string;
  connection: ConnectionOptions;
  overrides: Partial<ControllerFlags>;
  /** The flags that point a suggested command at the cluster that was read. */
  kubectlFlags: string[];
}

/** Named HPAs each get the full account, and so does the only one in a file. Others get a line. */
export function isInFull({ selection, files }: Inquiry, hpasFound: number): boolean {
  return selection.names.length > 0 || (files !== undefined && hpasFound === 1);
}

/** How a service speaks to the user while it works. */
export interface Reporter {
  note: (message: string) => void;
  /** An error that does not stop the rest of the answer. */
  fault: (message: string) => void;
  /** Shows `status`, unless it is false, while slow work goes on. */
  during: <T>(status: () => string | false, work: Promise<T>) => Promise<T>;
  /** The same for work that blocks. */
  whileBusy: <T>(status: string | false, work: () => T) => T;
}
