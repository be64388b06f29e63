import { check, finding, passed, skipped } from './check.ts';
import { isAnswered, readReflection } from './diagnoses/reflection.ts';

export const reflection = check({
  id: 'reflection',
  title: 'both reflection questions are answered',
  step: 'Reflection',
  tier: 'bonus',
  points: 2,
  about: 'reflection',
  judge({ reflection: text }) {
    const sections = readReflection(text ?? '');
    const answered = sections.filter(isAnswered).length;
    if (answered >= 2) return passed();
    if (answered === 0 && (sections.length > 0 || !text?.trim())) return skipped('Not begun: reflection.md.');
    const expected = 'two ## headings, each with an answer beneath it';
    const seen = `${sections.length} such headings, ${answered} answered`;
    return { ...finding('reflection-unanswered', 'A question has no answer.', expected, seen), input: 'reflection.md' };
  },
});
