#!/usr/bin/env bash
# The work of action.yml, which names the inputs.
set -euo pipefail

cofferdam() { node "$GITHUB_ACTION_PATH/dist/cli.js" "$@"; }

args=("$INPUT_COMMAND" --out "$INPUT_OUT")
case $INPUT_COMMAND in
  check) args+=(--config "$INPUT_CONFIG") ;;
  verify) [ -z "$INPUT_CLAUDE" ] || args+=(--claude "$INPUT_CLAUDE") ;;
  *) echo 'cofferdam: The input "command" must be check or verify.' >&2; exit 2 ;;
esac
read -r -d '' -a more <<<"$INPUT_ARGS" || true

if [ -n "$INPUT_SIGNING_KEY" ]; then
  key=$(mktemp "$RUNNER_TEMP/cofferdam-key-XXXXXX")
  trap 'rm -f "$key"' EXIT
  printf '%s\n' "${INPUT_SIGNING_KEY//$'\r'/}" >"$key"
  args+=(--sign "$key")
fi
unset INPUT_SIGNING_KEY

# A run that does not start must not show an earlier run's verdict.
rm -f -- "$INPUT_OUT/record.json" "$INPUT_OUT/report.sarif"

# An agent's words are printed, and the runner obeys a line that looks like one of its commands.
resume=$(node -p 'crypto.randomUUID()')
echo "::stop-commands::$resume"
status=0
cofferdam "${args[@]}" ${more[@]+"${more[@]}"} || status=$?
echo "::$resume::"

if [ -f "$INPUT_OUT/record.json" ]; then
  cofferdam report "$INPUT_OUT" --format sarif >"$INPUT_OUT/report.sarif"
  cat "$INPUT_OUT/report.md" >>"$GITHUB_STEP_SUMMARY"
  echo "verdict=$(node -p 'JSON.parse(fs.readFileSync(0)).verdict' <"$INPUT_OUT/record.json")" >>"$GITHUB_OUTPUT"
fi
exit "$status"
