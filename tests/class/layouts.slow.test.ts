import { describe, expect, test } from 'vitest';
import { good, gradeClass, renamed, repo, tarOf, wrongId, zipOf } from '../support/class.ts';
import { folderWith, under } from '../support/cli.ts';

const platformResult = (owner) => ({
  'result.json': JSON.stringify({
    schema: 'classroom50/result/v1',
    classroom: 'cs-1',
    assignment: 'tool-use',
    owner,
    score: 100,
  }),
});

const DOWNLOADS = {
  plain: {
    files: {
      ...under('learner-01', repo(good)),
      ...under('learner-02', wrongId),
      'learner-03.zip': zipOf(repo(good)),
    },
    ids: ['learner-01', 'learner-02', 'learner-03'],
  },
  'GitHub Classroom': {
    files: under('tool-use-submissions', {
      ...under('tool-use-learner-01', repo(good)),
      ...under('tool-use-learner-02', repo(wrongId)),
      ...under('tool-use-learner-03', repo(good)),
    }),
    ids: ['learner-01', 'learner-02', 'learner-03'],
  },
  'Classroom 50': {
    files: {
      ...under('cs-1-tool-use-learner-01', { ...repo(good), ...platformResult('learner-01') }),
      ...under('cs-1-tool-use-learner-02', { ...repo(wrongId), ...platformResult('learner-01') }),
      ...under('cs-1-tool-use-learner-03', repo(good)),
      'scores.csv': 'username,score\n',
    },
    ids: ['learner-01', 'learner-02', 'learner-03'],
  },
  "Classroom 50's dated": {
    files: under('cs-1-tool-use_submissions_2026_03_01_T_09_30_00', {
      ...under('cs-1-tool-use-learner-01', repo(good)),
      ...under('cs-1-tool-use-learner-02', repo(wrongId)),
      ...under('cs-1-tool-use-learner-03', repo(good)),
      'scores.csv': 'username,score\n',
    }),
    ids: ['learner-01', 'learner-02', 'learner-03'],
  },
  Gradescope: {
    files: under('assignment_55_export', {
      ...under('submission_901', good),
      ...under('submission_902', wrongId),
      'submission_metadata.yml': `---
submission_901:
  :submitters:
  - :name: Learner 01
    :sid: '001'
    :email: learner-01@example.edu
  - :name: Learner 03
    :sid:
    :email: learner-03@example.edu
  :created_at: &1 2026-02-27 06:58:05.746365000 Z
  :results:
    output: !binary |-
      /w==
submission_902:
  :submitters:
  - :name: Learner 02
    :sid: 0020
    :email: learner-02@example.edu
  :created_at: *1
`,
    }),
    ids: ['001', '0020', 'learner-03@example.edu'],
  },
  'Canvas anonymous': {
    files: {
      ...renamed(good, (path) => `anon_aB3xZ_9001_${path}`),
      'LATE_anon_Ab3xZ_9002_lab.zip': zipOf(wrongId),
      'anon_23456_9003_lab.tar-1.gz': tarOf(good),
    },
    ids: ['anon_aB3xZ', 'anon_Ab3xZ', 'anon_23456'],
  },
  Canvas: {
    files: {
      ...renamed(
        good,
        (path) =>
          `learner_01_101_9001_${path.replace('tools', 'tools-1').replace('ollama', 'ollama-0a1b2c3d-1111-2222-3333-444455556666')}`,
      ),
      'learnerdeuxé_LATE_102_9002_lab 3.zip': zipOf(under('lab 3', repo(wrongId))),
      'learner03_103_9003_lab-1.zip': zipOf({ 'inner.zip': zipOf(good) }),
    },
    ids: ['101', '102', '103'],
  },
  Moodle: {
    files: {
      ...under('Learner Ôn_101_assignsubmission_file', good),
      ...renamed(wrongId, (path) => `Learner 02_102_assignsubmission_file_${path}`),
      'Learner 03_103_assignsubmission_file_/lab.zip': zipOf(repo(good)),
    },
    ids: ['101', '102', '103'],
  },
};

describe.for(Object.entries(DOWNLOADS))('a %s download', ([kind, { files, ids }]) => {
  test.for(['download', 'download.zip', 'download.tar.gz'])(
    'as %s gives the scores of grading one by one',
    async (name) => {
      const pack = name.endsWith('.zip') ? zipOf : tarOf;
      const cwd = folderWith(name === 'download' ? under(name, files) : { [name]: pack(files) });
      const { exitCode, scores, rows } = await gradeClass(cwd, [name]);
      expect(scores).toEqual({ [ids[0]]: 100, [ids[1]]: 85, [ids[2]]: 100 });
      expect([exitCode, rows[ids[0]].bonus, rows[ids[1]]['tool-result']]).toEqual([0, '20', '0']);
      expect(ids.map((id) => rows[id].note + rows[id].late)).toEqual(['', kind.startsWith('Canvas') ? 'late' : '', '']);
    },
  );
});
