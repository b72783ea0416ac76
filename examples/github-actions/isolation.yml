# Copy this to .github/workflows/, keep the jobs that you need, and put the repository and commit of your copy of
# Cofferdam in place of OWNER/cofferdam@COMMIT. A leak and a run with no verdict both fail a job.
name: isolation

on:
  pull_request:
  schedule:
    - cron: "17 6 * * 1"

permissions:
  contents: read
  security-events: write

jobs:
  # Can one session of your agent learn anything of another? cofferdam.yaml names the agent.
  check:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - uses: OWNER/cofferdam@COMMIT
        with:
          signing-key: ${{ secrets.COFFERDAM_SIGNING_KEY }}
        env:
          # Or whichever variables your config refers to.
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
      - if: ${{ !cancelled() && hashFiles('evidence/report.sarif') != '' }}
        uses: github/codeql-action/upload-sarif@v3
        with:
          sarif_file: evidence/report.sarif
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: cofferdam-check
          path: evidence

  # Does the guard still hold with this week's Claude Code? This needs no key.
  verify:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - run: npm install --global @anthropic-ai/claude-code
      - name: Let verify run the client in a network namespace
        run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - uses: OWNER/cofferdam@COMMIT
        with:
          command: verify
          args: --all --accept-known-gaps
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: cofferdam-verify
          path: evidence
