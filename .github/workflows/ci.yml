name: CI

on: [push, pull_request]

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
        node: [20, 22, 24]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-node@v7
        with:
          node-version: ${{ matrix.node }}
          cache: npm
      - name: Install bubblewrap, and lift Ubuntu's ban on it
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update -qq
          sudo apt-get install -y -qq bubblewrap
          sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - run: npm ci
      - run: npm run lint
      - run: npm run typecheck
      - name: Grade the solution under Seatbelt
        if: runner.os == 'macOS'
        run: npm run grade -- fixtures/solution --require-sandbox --live off
      - run: npm test
        env:
          # The tests of a sandbox fail, instead of skipping, if this one does not work.
          TOOLGRADE_TEST_SANDBOX: ${{ runner.os == 'macOS' && 'seatbelt' || '' }}
