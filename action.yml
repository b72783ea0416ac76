name: Cofferdam
description: Checks that an agent's sessions are kept apart, or that the Claude Code guard holds, and writes the evidence.

inputs:
  command:
    description: "`check` or `verify`."
    default: check
  config:
    description: For `check`, the config file. Pass the variables that it refers to with `env`.
    default: cofferdam.yaml
  claude:
    description: For `verify`, the client to test. The default is `claude` on PATH.
    default: ""
  args:
    description: More arguments, split at spaces, such as `--trials 10`.
    default: ""
  out:
    description: The folder for the record and its reports, `report.sarif` among them.
    default: evidence
  signing-key:
    description: The text of a private SSH key with no passphrase, from a secret. It signs the record.
    default: ""

outputs:
  verdict:
    description: "`isolated`, `leaked` or `inconclusive`. Empty if the run did not start."
    value: ${{ steps.run.outputs.verdict }}

runs:
  using: composite
  steps:
    - name: Build Cofferdam
      shell: bash
      working-directory: ${{ github.action_path }}
      run: test -f dist/cli.js || npm ci --include=dev
    - name: Run Cofferdam
      id: run
      shell: bash
      # Inputs go through the environment, so that none is ever read as shell code.
      env:
        INPUT_COMMAND: ${{ inputs.command }}
        INPUT_CONFIG: ${{ inputs.config }}
        INPUT_CLAUDE: ${{ inputs.claude }}
        INPUT_ARGS: ${{ inputs.args }}
        INPUT_OUT: ${{ inputs.out }}
        INPUT_SIGNING_KEY: ${{ inputs.signing-key }}
      run: bash "$GITHUB_ACTION_PATH/scripts/action.sh"
