about: A code fence is not taken off.
edits:
  - file: books.py
    find: "fenced[1] if fenced else reply"
    put: "reply"
expect:
  score: 42
  bonus: 0
  failed:
    parses: test-failed
says: ["test_accepts[fenced]", JSONDecodeError]
pointsAt: json.loads
