import { HpaCommand } from '../lib/cli/command.ts';
import {
  choiceFlag,
  connectionFlags,
  controllerFlags,
  namesArg,
  selectionFlags,
} from '../lib/cli/flags.ts';
import { inquiryOf } from '../lib/cli/options.ts';
import { print, reporter } from '../lib/cli/terminal.ts';
import { renderData } from '../lib/render/data.ts';
import { takeSnapshot } from '../lib/services/snapshot.ts';

export class SnapshotCommand extends HpaCommand {
  static override id = 'snapshot';
  static override summary = 'Write all that the other commands read, safe for a ticket';
  static override description =
    'Writes one document that gives the same answers with -f on any later day. It keeps an allow-list of fields: no env value, application argument or applied manifest leaves the cluster, and URLs lose their credentials and query values.';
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
    const { names, flags } = await this.read(SnapshotCommand.flags);
    const document = await takeSnapshot(inquiryOf(names, flags), reporter);
    print([renderData(document, flags.output ?? 'json')]);
  }
}
