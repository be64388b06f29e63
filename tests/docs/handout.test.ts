import { describe, expect, test } from 'vitest';
import { toolUse } from '../../checks/index.ts';
import { readFilesInFolder, submissionOf } from '../../fixtures/samples.ts';
import { check, extend, type Lab, type LanguageName } from '../../graders/authoring.ts';
import { packagePath } from '../../graders/base/package.ts';
import { gradeSubmission } from '../../graders/grade/grade.ts';
import { type Course, createCourse, rubricOf } from '../../graders/lab/course/course.ts';
import { DEFAULT_SETTINGS, type Settings } from '../../graders/lab/course/settings.ts';
import { formatSourceLocation } from '../../graders/run/outcome.ts';
import {
  blockAfter,
  claimUnder,
  PYTHON_UNAIDED,
  pythonSections,
  replaced,
  type Sections,
  TYPESCRIPT_UNAIDED,
  typescriptSections,
} from '../support/learner.ts';
import { needPython } from '../support/needs.ts';

const LANGUAGES: LanguageName[] = ['typescript', 'python'];
const courseFor = (lab: Lab, settings: Partial<Settings> = {}): Course =>
  createCourse(lab, { ...DEFAULT_SETTINGS, timeLimitSeconds: 30, ...settings }, [() => lab]);

function materialsOf(course: Course, language: LanguageName) {
  const [binding, rubric] = [course.lab.languages[language], rubricOf(course, language)];
  return { starter: binding.starter(rubric), handout: binding.handout(rubric) };
}

/** The first failure, with the line that it marks, or else with the place that it names. */
async function gradeWork(course: Course, files: Record<string, string>) {
  const { result } = await gradeSubmission(await submissionOf(files), { course });
  const { id, where } = result.checks.find(({ status }) => status === 'failed') ?? {};
  const place = where?.line
    ? files[where.file].split('\n')[where.line - 1].trim()
    : where && formatSourceLocation(where);
  return { result, next: id ? `${id}: ${place}` : 'nothing' };
}

/** Returns what the learner is told to change next: in the starter, and after each section. */
async function expectClaimsTrue(course: Course, language: LanguageName, sectionsOf: (handout: string) => Sections) {
  const { starter: files, handout } = materialsOf(course, language);
  const claimed = { score: 0, bonus: 0, passed: [] };
  const nextChanges = { Starter: (await gradeWork(course, files)).next };
  for (const [heading, work] of sectionsOf(handout)) {
    if (heading === 'Step 3') {
      const [name] = Object.keys(work(files));
      const pasted = replaced(files[name], /.*Step 3 replaces this line.*/, blockAfter(handout, 'step-3'));
      nextChanges['Step 3, with its blanks'] = (await gradeWork(course, { ...files, [name]: pasted })).next;
    }
    Object.assign(files, work(files));
    const { earns, score = claimed.score, bonus } = claimUnder(handout, heading);
    Object.assign(claimed, { score, bonus: claimed.bonus + bonus, passed: [...claimed.passed, ...earns].sort() });
    const { result, next } = await gradeWork(course, files);
    const passed = result.checks.filter(({ status }) => status === 'passed').map(({ id }) => id);
    expect({ score: result.score, passed: passed.sort() }, heading).toEqual({ score, passed: claimed.passed });
    if (bonus > 0) expect(result.bonus, heading).toBe(claimed.bonus);
    nextChanges[heading] = next;
  }
  return nextChanges;
}

describe('each step earns the checks that the handout says it does, and the next failure shows what to change', () => {
  test('in TypeScript', async () => {
    const sectionsOf = (handout: string): Sections => [...typescriptSections(handout), ...TYPESCRIPT_UNAIDED];
    expect(await expectClaimsTrue(courseFor(toolUse()), 'typescript', sectionsOf)).toEqual({
      Starter: "weather-tool: throw new Error('TODO (step 1): write getWeather');",
      'Step 1': "tool-request: throw new Error('TODO (steps 2 and 3): write the round-trip');",
      'Step 2': "tool-run: return { answer: '', inputTokens: 0 }; // Step 3 replaces this line.",
      'Step 3, with its blanks': 'tool-run: const result = await ____;',
      'Step 3': 'time-tool: // TODO (step 3, independent stage): write the get_time tool, and describe it here.',
      'Independent stage': 'two-tools: roundtrip-ollama.ts, in roundTrip',
      'Step 6': 'two-tools: roundtrip-ollama.ts, in roundTrip',
      Stretch: 'nothing',
      Reflection: 'nothing',
    });
  });

  test('in Python', async (context) => {
    const course = courseFor(toolUse(), { python: await needPython(context) });
    const sectionsOf = (handout: string): Sections => [...pythonSections(handout), ...PYTHON_UNAIDED];
    expect(await expectClaimsTrue(course, 'python', sectionsOf)).toEqual({
      Starter: 'weather-tool: raise NotImplementedError("TODO (step 1): write get_weather")',
      'Step 1': 'tool-request: raise NotImplementedError("TODO (steps 2 and 3): write the round-trip")',
      'Step 2': 'tool-run: return ""  # Step 3 replaces this line.',
      'Step 3, with its blanks': 'tool-run: result = ____',
      'Step 3': 'time-tool: # TODO (step 3, independent stage): write the get_time tool, and describe it here.',
      'Independent stage': 'two-tools: roundtrip_ollama.py, in round_trip',
      'Step 6': 'two-tools: roundtrip_ollama.py, in round_trip',
      Stretch: 'nothing',
      Reflection: 'nothing',
    });
  });

  test("with a course's own cities, points and tiers", async () => {
    const climate = { cities: { 'São Paulo': 27, "N'Djamena": 38, Yakutsk: -30 }, elsewhere: 11 };
    const lab = extend(toolUse(climate), { tiers: { 'no-eval': 'bonus' }, drop: ['weather-schema'] });
    await expectClaimsTrue(
      courseFor(lab, { points: { 'tool-result': 40, 'lean-result': 0 } }),
      'typescript',
      typescriptSections,
    );
  });
});

test("the checkout's starter and handout are the default course's", async () => {
  const { starter, handout } = materialsOf(courseFor(toolUse()), 'typescript');
  expect(readFilesInFolder(packagePath('student'))).toEqual(starter);
  await expect(handout).toMatchFileSnapshot(packagePath('docs/lab.md'));
});

describe.for(LANGUAGES)('the %s handout', (language) => {
  const scored = toolUse().checks.filter(({ points }) => points > 0);

  test('teaches every check that has points, and names only its own language', () => {
    const { handout } = materialsOf(courseFor(toolUse()), language);
    const [lessons] = handout.split('## Points');
    expect(scored.filter(({ id }) => !lessons.includes(`\`${id}\``))).toEqual([]);
    expect(handout).not.toMatch(/This course|<%|[^`]``[^`]/);
    expect(handout).not.toMatch(language === 'python' ? /\.ts\b|getWeather|JSON\.parse/ : /\.py\b|json\.loads/);
  });

  test('never names a check that the course dropped', () => {
    for (const { id } of scored) {
      expect(materialsOf(courseFor(toolUse(), { points: { [id]: 0 } }), language).handout).not.toMatch(
        new RegExp(`[\` ]${id}\``),
      );
    }
  });

  test('leaves out dropped steps, and so does the starter', () => {
    const drop = scored.filter(({ step }) => !['Step 1', 'Step 2', 'Step 3'].includes(step)).map(({ id }) => id);
    const { starter, handout } = materialsOf(courseFor(extend(toolUse(), { drop })), language);
    expect(handout).toContain('`Score: 60 of 60`');
    expect(Object.keys(starter)).toHaveLength(2);
    expect(handout + Object.values(starter)).not.toMatch(
      /step [456]|stretch|reflection|get_time|TIME_SCHEMA|run_?tool|bonus/i,
    );
  });

  test("shows the course's cities, model, packages, tiers and added checks", () => {
    const added = (id: string, step: string, tier: 'required' | 'bonus') =>
      check({
        id,
        title: `${id} is done`,
        step,
        tier,
        points: 7,
        cases: { all: { read: 'tools' } },
        judge: () => undefined,
      });
    const lab = extend(toolUse({ cities: { Oslo: 3, Cairo: 31 }, elsewhere: 12 }), {
      add: [added('early', 'Step 2', 'required'), added('late', 'Project', 'bonus')],
      tiers: { reflection: 'required' },
      packages: { [language]: ['extra'] },
    });
    const { handout } = materialsOf(courseFor(lab, { model: 'qwen3:8b' }), language);
    expect(handout).toContain('Oslo 3 °C, Cairo 31, any other city 12');
    expect(handout).not.toMatch(/Paris|Reykjavik|qwen2\.5/);
    expect(handout).toContain('and `extra`');
    expect(claimUnder(handout, 'Step 2')).toEqual({ earns: ['tool-request', 'early'], score: 42, bonus: 0 });
    expect(claimUnder(handout, 'Reflection (10 minutes)')).toEqual({ earns: ['reflection'], score: 109, bonus: 0 });
    expect(handout).toMatch(/## More for this course[^#]*`late` \(bonus\): late is done/);
  });
});
