// A class of two, in each platform's layout, and the sheets that go with it.
import { good, gradeWithSheets, sheetIn, wrongId, zipOf } from './class.ts';
import { folderWith, under } from './cli.ts';

const DOWNLOADS = {
  plain: ['learner-01.zip', 'learner-02.zip'],
  clones: ['lab-3-learner-01.zip', 'lab-3-learner-02.zip'],
  canvas: ['onelearner_101_9001_lab.zip', 'twolearner_102_9002_lab.zip'],
  moodle: ['Learner One_101_assignsubmission_file/lab.zip', 'Learner Two_102_assignsubmission_file/lab.zip'],
};

/** Each sheet is passed under the flag of its name. */
export function withSheets(kind, { settings = {}, ...sheets }, ...more) {
  const [first, second] = DOWNLOADS[kind];
  const download = under('download', { [first]: zipOf(good), [second]: zipOf(wrongId) });
  const cwd = folderWith({ ...download, 'toolgrade.config.json': JSON.stringify(settings) });
  return gradeWithSheets(cwd, sheets, ...more);
}

export const ROSTER = 'id,name\nlearner-01,Élève Un\nlearner-03,Learner Three\n';
export const CANVAS =
  'Student,ID,Section,Quiz (7),Tool use (8),Current Score\n    Points Possible,,,5.00,20.00,(read only)\n"One, Learner",101,A,4,,80\n"Two, Learner",102,A,3,,60\n"Three, Learner",103,A,2,7,40\n';
export const MOODLE =
  '\ufeffIdentifier,"Full name",Status,Grade,"Maximum Grade","Feedback comments"\n"Participant 101","Learner One",Submitted,,10.00,\n"Participant 102","Learner Two","Submitted - 2 days late",,10.00,Seen\n';
export const filled = (graded, delimiter) => sheetIn(graded, 'gradebook.csv', delimiter);
