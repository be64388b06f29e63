export interface Reflection {
  question: string;
  answer: string;
}

/** Each `##` heading with the text beneath it. Comments, such as the starter's prompts, are not answers. */
export function readReflection(markdown: string): Reflection[] {
  const text = markdown.replace(/\r\n?/g, '\n').replace(/<!--.*?(-->|$)/gs, '');
  const [, ...sections] = text.split(/^ {0,3}##(?!#)/m);
  return sections.map((section) => {
    const [question = '', ...lines] = section.split('\n');
    return { question: question.trim(), answer: lines.join('\n').trim() };
  });
}

export const isAnswered = ({ answer }: Reflection): boolean =>
  /\p{L}/u.test(answer) && !/^\W*(todo|tbd|n\/a|your answer( here)?)\W*$/i.test(answer.slice(0, 100));
