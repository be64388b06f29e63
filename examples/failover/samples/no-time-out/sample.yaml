about: It waits for ever.
base: typescript
edits:
  - file: client.ts
    find: "    signal: AbortSignal.timeout(TIMEOUT_MS),\n"
    put: ""
expect:
  score: 40
  bonus: 0
  failed:
    times-out: time-limit
seconds: 2
says: [time-out]
