about: Any JSON counts as a book.
base: typescript
edits:
  - file: books.ts
    find: "typeof book?.title !== 'string' || !Number.isInteger(book.year)"
    put: "!book"
expect:
  score: 46
  bonus: 0
  failed:
    parses: test-failed
says: ["rejects a reply: wrong type"]
