about: A 400 goes to the backup too.
edits:
  - file: client.py
    find: "(requests.ConnectionError, requests.Timeout)"
    put: "Exception"
expect:
  score: 40
  bonus: 0
  failed:
    bad-request: bad-request-hidden
