about: A refused connection is not caught.
edits:
  - file: client.py
    find: "(requests.ConnectionError, requests.Timeout)"
    put: "requests.Timeout"
expect:
  score: 40
  bonus: 0
  failed:
    dead-primary: uncaught-error
