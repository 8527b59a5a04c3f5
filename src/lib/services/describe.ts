import { describe } from '../explain/description.ts';
import { listDocument } from '../render/data.ts';
import type { DescriptionList } from '../render/documents.ts';
import type { Inquiry, Reporter } from './inquiry.ts';
import { load } from './load.ts';

export async function describeHpas(inquiry: Inquiry, reporter: Reporter): Promise<DescriptionList> {
  const { subjects, settings, snapshot } = await load(inquiry, 'description', reporter);
  const items = subjects.map((subject) => describe(subject, settings, snapshot.capturedAt));
  return listDocument('DescriptionList', items);
}
