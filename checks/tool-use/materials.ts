// The starter and the handout, filled in from templates/tool-use/ so that they follow the course.
import { type Binding, fromTemplate, type LanguageName, type Rubric, stagesOf } from 'toolgrade/authoring';
import { readPackageFile } from 'toolgrade/diagnoses';
import { PACKAGES } from '../packages.ts';
import type { Climate } from './climate.ts';
import { HANDOUT_STAGES } from './handout-stages.ts';

const readTemplateFile = (path: string): string => readPackageFile(`templates/tool-use/${path}`);

export function languageBindingFor(
  language: 'typescript' | 'python',
  parts: Binding['parts'],
  climate: Climate,
): Binding {
  return {
    parts,
    packages: PACKAGES[language],
    starter(rubric) {
      const { stage } = stagesOf(HANDOUT_STAGES, rubric.checks);
      const files = ['tools', 'ollama', ...(stage.anthropic ? ['anthropic'] : [])].flatMap(
        (key) => parts[key]?.file ?? [],
      );
      const fill = (file: string): string =>
        fromTemplate(readTemplateFile(`${language}/${file}.template`), rubric, { stage });
      return {
        ...Object.fromEntries(files.map((file) => [file, fill(file)])),
        ...(stage.reflection && { 'reflection.md': readTemplateFile('reflection.md') }),
      };
    },

    handout(rubric) {
      const weather = weatherTemplateValues(climate, language);
      const codeOf = (step: number): string =>
        fromTemplate(readTemplateFile(`${language}/step-${step}.template`), rubric, weather).trimEnd();
      const text = fromTemplate(readTemplateFile('handout.md.template'), rubric, {
        [language]: true,
        name: JSON.parse(readTemplateFile(`${language}/names.json`)),
        code: { step1: codeOf(1), step2: codeOf(2), step3: codeOf(3) },
        someCheck: exampleCheckId(rubric),
        ...weather,
        ...stagesOf(HANDOUT_STAGES, rubric.checks),
      });
      // A stage with nothing to pass leaves an empty line too many before the next heading.
      return text.replace(/\n{3,}(?=##)/g, '\n\n');
    },
  };
}

const exampleCheckId = ({ checks }: Rubric): string | undefined =>
  (checks.find(({ id }) => id === 'tool-result') ?? checks[0])?.id;

const isOneWord = (city: string): boolean => /^[a-z]+$/i.test(city);

function weatherTemplateValues(
  { cities, elsewhere }: Climate,
  language: LanguageName,
): Record<string, string | number> {
  const entries = Object.entries(cities);
  const keyOf = (city: string): string => (language === 'typescript' && isOneWord(city) ? city : JSON.stringify(city));
  const table = entries.map(([city, celsius]) => `${keyOf(city)}: ${celsius}`).join(', ');
  // The examples are typed into shells, so they use cities that need no quoting. The tool answers for any city.
  const [city = 'Paris', secondCity = city, thirdCity = secondCity] = Object.keys(cities).filter(isOneWord);
  return {
    climate: entries.map(([name, celsius], index) => `${name} ${celsius}${index === 0 ? ' °C' : ''}`).join(', '),
    celsius: language === 'typescript' ? `{ ${table} }` : `{${table}}`,
    elsewhere,
    city,
    secondCity,
    thirdCity,
  };
}
