import { HpaCommand } from '../lib/cli/command.ts';
import {
  choiceFlag,
  connectionFlags,
  controllerFlags,
  namesArg,
  selectionFlags,
} from '../lib/cli/flags.ts';
import { load } from '../lib/services/load.ts';
import { settingOverrides } from '../lib/cli/options.ts';
import { print } from '../lib/cli/terminal.ts';
import { withOverrides } from '../lib/decision/settings.ts';
import { snapshotToDocument } from '../lib/snapshot/snapshot.ts';
import { trimSnapshot } from '../lib/snapshot/trim.ts';
import { renderData } from '../lib/render/data.ts';

export class Snapshot extends HpaCommand {
  static override id = 'snapshot';
  static override summary = 'Write all that the other commands read, safe for a ticket';
  static override description =
    'Writes one document that gives the same answers with -f on any later day. It keeps an allow-list of fields: no env value, application argument or applied manifest leaves the cluster.';
  static override usage = 'snapshot [NAME...] [FLAGS]';
  static override examples = [
    { description: 'Keep the evidence', command: 'kubectl hpa snapshot web -n shop > web.json' },
    { description: 'Read it later, anywhere', command: 'kubectl hpa explain web -f web.json' },
  ];
  static override args = namesArg;
  static override flags = {
    ...selectionFlags,
    output: choiceFlag('json', 'yaml')({ char: 'o', summary: 'The format (json)' }),
    ...controllerFlags,
    ...connectionFlags,
  };

  async run(): Promise<void> {
    const { names, flags } = await this.read(Snapshot.flags);
    const { snapshot } = await load(names, flags, 'surroundings');
    const cluster = withOverrides(snapshot.cluster, settingOverrides(flags));
    print([
      renderData(
        snapshotToDocument(trimSnapshot({ ...snapshot, cluster })),
        flags.output ?? 'json',
      ),
    ]);
  }
}
