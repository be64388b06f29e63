about: It uses Ollama's SDK, without chat.
base: typescript
edits:
  - file: books.ts
    find: "type Book"
    put: "import ollama from 'ollama';\ntype Book"
  - file: books.ts
    find: "  const response = await fetch('http://localhost:11434/api/chat', {\n    method: 'POST',\n    body: JSON.stringify({ model: 'qwen2.5:7b', messages, stream: false, options: { temperature: 0 } }),\n  });\n  return (await response.json()).message.content;\n"
    put: "  return (await ollama.generate({ model: 'qwen2.5:7b', prompt: messages[0].content, options: { temperature: 0 } })).response;\n"
expect:
  score: 50
  bonus: 0
