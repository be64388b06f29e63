about: It always asks the backup.
edits:
  - file: client.py
    find: "ask_server(PRIMARY"
    put: "ask_server(BACKUP"
expect:
  score: 20
  bonus: 0
  failed:
    answers: wrong-answer
