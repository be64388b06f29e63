about: The first bad reply ends it.
edits:
  - file: books.py
    find: "range(3)"
    put: "range(1)"
expect:
  score: 35
  bonus: 0
  failed:
    retries: uncaught-error
