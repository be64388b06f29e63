import OpenAI from 'openai';

async function askServer(port: number, content: string): Promise<string | null> {
  const client = new OpenAI({ baseURL: `http://127.0.0.1:${port}/v1`, apiKey: 'ollama', timeout: 2000 });
  const reply = await client.chat.completions.create({ model: 'qwen2.5:7b', messages: [{ role: 'user', content }] });
  return reply.choices[0].message.content;
}

export async function ask(question: string): Promise<string | null> {
  try {
    return await askServer(11434, question);
  } catch (error) {
    if (error instanceof OpenAI.APIConnectionError) return askServer(11435, question);
    throw error;
  }
}
