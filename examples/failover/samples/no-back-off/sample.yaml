about: It retries at once.
edits:
  - file: client.py
    find: "time.sleep(wait)"
    put: "pass"
expect:
  score: 40
  bonus: 0
  failed:
    backs-off: no-back-off
