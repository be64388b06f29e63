// The starter and the handout, filled in from templates/tool-use/ so that they follow the course.
import { type Binding, fromTemplate, type LanguageName, type Rubric, stagesOf } from 'toolgrade/authoring';
import { readPackageFile } from 'toolgrade/diagnoses';
import type { Climate } from './climate.ts';
import { HANDOUT_STAGES } from './handout-stages.ts';

/** What `names.json` calls the starter's files. The handout's template uses the rest of it. */
interface LanguageNames {
  tools: string;
  ollama: string;
  anthropic: string;
}

const readTemplateFile = (path: string): string => readPackageFile(`templates/tool-use/${path}`);

export function starterAndHandout(language: LanguageName, climate: Climate): Pick<Binding, 'starter' | 'handout'> {
  const namesOf = (): LanguageNames => JSON.parse(readTemplateFile(`${language}/names.json`));
  return {
    starter(rubric) {
      const { tools, ollama, anthropic } = namesOf();
      const { stage } = stagesOf(HANDOUT_STAGES, rubric.checks);
      const files = [tools, ollama, ...(stage.anthropic ? [anthropic] : [])];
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
        name: namesOf(),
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
