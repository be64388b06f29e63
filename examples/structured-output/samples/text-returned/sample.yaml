about: The reply is returned as text.
edits:
  - file: books.py
    find: "return parse(reply)"
    put: "return parse(reply) and reply"
expect:
  score: 25
  bonus: 0
  failed:
    extracts: wrong-book
