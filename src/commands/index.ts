import { DescribeHpa } from './describe-hpa.ts';
import { Explain } from './explain.ts';
import { Snapshot } from './snapshot.ts';
import { Conflicts } from './conflicts.ts';

/** By the name that help shows. A command's oclif id works too. */
export const COMMANDS = {
  explain: Explain,
  describe: DescribeHpa,
  conflicts: Conflicts,
  snapshot: Snapshot,
};
