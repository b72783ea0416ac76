# Copy this to .github/workflows/ in a project that has Cofferdam among its dev dependencies, and keep the jobs
# that you need. A leak (exit 1) and a run with no verdict (exit 3) both fail a job.
name: isolation

on:
  pull_request:
  schedule:
    - cron: "17 6 * * 1"

permissions:
  contents: read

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
      - run: npm ci
      - run: npx cofferdam check --config cofferdam.yaml --out evidence
        env:
          # Or whichever variables your config refers to.
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
      - if: ${{ !cancelled() && hashFiles('evidence/report.md') != '' }}
        run: cat evidence/report.md >> "$GITHUB_STEP_SUMMARY"
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: cofferdam-check
          path: evidence

  # Does the guard still hold with this week's Claude Code? This needs no key.
  verify:
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - run: npm ci
      - run: npm install --global @anthropic-ai/claude-code
      - name: Let verify run the client in a network namespace
        run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - run: npx cofferdam verify --all --accept-known-gaps --out evidence
      - if: ${{ !cancelled() && hashFiles('evidence/report.md') != '' }}
        run: cat evidence/report.md >> "$GITHUB_STEP_SUMMARY"
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: cofferdam-verify
          path: evidence
