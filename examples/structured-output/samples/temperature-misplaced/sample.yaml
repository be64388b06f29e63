about: Ollama's own format ignores a temperature outside options.
base: typescript
edits:
  - file: books.ts
    find: "options: { temperature: 0 }"
    put: "temperature: 0"
expect:
  score: 45
  bonus: 0
  failed:
    temperature: temperature-not-zero
