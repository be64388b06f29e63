type Book = { title: string; year: number };
type Message = { role: 'user'; content: string };

export function parse(reply: string): Book {
  const book = JSON.parse(/```(?:json)?(.*?)```/s.exec(reply)?.[1] ?? reply);
  if (typeof book?.title !== 'string' || !Number.isInteger(book.year)) throw new Error('That is not a book.');
  return book;
}

async function chat(messages: Message[]): Promise<string> {
  const response = await fetch('http://localhost:11434/api/chat', {
    method: 'POST',
    body: JSON.stringify({ model: 'qwen2.5:7b', messages, stream: false, options: { temperature: 0 } }),
  });
  return (await response.json()).message.content;
}

export async function extract(text: string): Promise<Book> {
  const content = `Give the book in this text as JSON, with the keys "title" and "year": ${text}`;
  for (let attempt = 1; ; attempt++) {
    const reply = await chat([{ role: 'user', content }]);
    try {
      return parse(reply);
    } catch (error) {
      if (attempt === 3) throw error;
    }
  }
}
