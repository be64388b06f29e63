about: Only the instructions are sent.
edits:
  - file: books.py
    find: '"content": text}'
    put: '"content": "text"}'
expect:
  score: 25
  bonus: 0
  failed:
    extracts: wrong-book
says: [did not reach the model]
