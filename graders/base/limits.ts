export const KB = 1024;
export const MB = 1024 * KB;

/** Every limit on a submission. docs/running.md explains the common ones, and a test checks its figures against these. */
export const LIMITS = {
  runSeconds: 5,
  /** Starting the learner's process, and importing libraries. */
  startUpSeconds: 60,
  /** How long a program may wait after the mock server has failed on purpose, unless the test case says otherwise. */
  faultWaitSeconds: 60,
  /** A slower request to a live model skips its check. */
  liveRequestSeconds: 120,
  requestsPerConversation: 20,
  requestsPerRun: 100,
  requestBytes: 2 * MB,
  /** All the requests of a run together. */
  requestBytesPerRun: 8 * MB,
  memoryBytes: 512 * MB,
  processes: 100,
  /** Of each kind: calls of spied functions, programs started, and texts run as code. Later ones are not recorded. */
  recordedCalls: 200,
  /** The output that is kept from a run: its start, its end and the model's answers. */
  outputBytes: 64 * KB,
  writtenBytes: 64 * MB,
  /** The files that a run makes. */
  writtenFiles: 10_000,
  /** `sourceBytes` covers a submission's code and text files, and `dataBytes` covers its other files. */
  dataBytes: 5 * MB,
  sourceBytes: 5 * MB,
  /** A submission's files of code. */
  sourceFiles: 2000,
  /** A submission's notebooks, with their output. The largest, and those past the count by name, are not read. */
  notebookBytes: 50 * MB,
  notebooks: 50,
  /**
   * A learner whose archives exceed one of these four is `unreadable`. `zips` counts nested archives too, and
   * `unpackedBytes` leaves out `node_modules` and hidden folders, which are never unpacked.
   */
  zipBytes: 500 * MB,
  unpackedBytes: 100 * MB,
  zipEntries: 200_000,
  zips: 10,
  /**
   * `nameLength` and `pathLength` are in bytes. macOS allows 1,024 bytes in a path, and the rest of that is left for
   * the folder that files are copied into.
   */
  nameLength: 255,
  pathLength: 800,
  /** A roster, overrides or gradebook file. */
  sheetBytes: 20 * MB,
  /** What a tar file holds, be it a learner's or the whole download. */
  tarBytes: 2000 * MB,
  /** Gradescope's `submission_metadata.yml`. */
  metadataBytes: 100 * MB,
  /** The source that `report.html` shows. The other files are only named. */
  shownSourceBytes: 256 * KB,
  canvasRequestSeconds: 90,
} as const;
