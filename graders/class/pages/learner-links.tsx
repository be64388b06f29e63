// The links from the class page and the marking page to a learner's report.
import type { AnchorHTMLAttributes, VNode } from 'preact';
import { hasReport, type LearnerRow } from '../learners/row.ts';
import { linkPath } from './statistics.ts';

type ReportLinkProps = { row: LearnerRow; part?: string } & Pick<AnchorHTMLAttributes, 'class' | 'title' | 'children'>;

/** `part` is the id of a place in the report. */
export const ReportLink = ({ row, part, ...rest }: ReportLinkProps): VNode => (
  <a
    href={linkPath(row, part ? `report.html#${part}` : 'report.html')}
    data-folder={row.folder.replace('students/', '')}
    {...rest}
  />
);

/** The learner's name, as a link if they have a report. */
export function LearnerLink({ row }: { row: LearnerRow }): VNode {
  const name = <bdi>{row.name || row.id}</bdi>;
  return hasReport(row) ? <ReportLink row={row}>{name}</ReportLink> : name;
}

export const LearnerLinks = ({ rows }: { rows: LearnerRow[] }): VNode => (
  <span>{rows.map((row, index) => [index > 0 && ', ', <LearnerLink row={row} />])}</span>
);
