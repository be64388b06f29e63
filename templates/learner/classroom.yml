name: Autograding Tests

on: [push, workflow_dispatch]

# The reporter finds its own check run, and writes the points to it.
permissions:
  contents: read
  actions: read
  checks: write

jobs:
  run-autograding-tests:
    runs-on: ubuntu-latest
    timeout-minutes: 10
    if: github.actor != 'github-classroom[bot]'
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: 22
          cache: npm
          cache-dependency-path: package*.json
      - name: Install the grader
        run: npm install --ignore-scripts --no-audit --no-fund
      - name: Install Python's packages, for work in Python
        run: |
          if find . -iname tools.py -not -path './node_modules/*' | grep -q .; then
            python3 -m venv "$RUNNER_TEMP/python"
            "$RUNNER_TEMP/python/bin/pip" install --quiet -r vendor/requirements.txt
            echo "$RUNNER_TEMP/python/bin" >> "$GITHUB_PATH"
          fi
      - name: Grade
        id: toolgrade
        run: npm run grade -- --platform github
      - name: Keep the report
        if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: report
          path: reports/
      - name: Report the points
        uses: classroom-resources/autograding-grading-reporter@v1
        env:
          TOOLGRADE_RESULTS: ${{ steps.toolgrade.outputs.result }}
        with:
          runners: toolgrade
