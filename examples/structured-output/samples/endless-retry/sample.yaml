about: It never gives up.
edits:
  - file: books.py
    find: "for _ in range(3)"
    put: "while True"
expect:
  score: 45
  bonus: 0
  failed:
    retries: no-limit
