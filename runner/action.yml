name: palm on the runner
description: Runs palm directly on a Linux runner, with the compiler and dependencies that earlier steps installed.

# Every other setting goes in .github/palm.yml, or in a PALM_* variable of this step.
inputs:
  github_token:
    description: The token with which palm reads, comments and pushes.
    default: ${{ github.token }}
  configure_args:
    description: Arguments for the project's configure step, one on each line.
  readable:
    description: Folders in the home folder or the workspace that the build needs, one on each line.
  llm_api_key:
    description: The key of the model's endpoint, if there is one.
  shard:
    description: "`I/N`: do only that share of the functions, and post nothing."
  shards:
    description: A folder with the results of such jobs, to join and post instead of generating.

outputs:
  tests:
    description: How many tests the patch adds.
    value: ${{ steps.palm.outputs.tests }}
  findings:
    description: How many behaviour changes, crashes and fixed crashes palm found.
    value: ${{ steps.palm.outputs.findings }}
  patch:
    description: The path of `tests.patch` in the workspace.
    value: ${{ steps.palm.outputs.patch }}
  report:
    description: The path of `report.json` in the workspace. Empty where palm generated nothing.
    value: ${{ steps.palm.outputs.report }}
  comment_url:
    description: The address of palm's comment.
    value: ${{ steps.palm.outputs.comment_url }}
  pull_request_url:
    description: The address of the follow-up pull request.
    value: ${{ steps.palm.outputs.pull_request_url }}
  commit:
    description: The commit that `/palm apply` made.
    value: ${{ steps.palm.outputs.commit }}

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v6
      with:
        python-version: "3.12"
        update-environment: false
    - shell: bash
      run: '"$GITHUB_ACTION_PATH/palm.sh" install'
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
    - id: cache
      uses: actions/cache/restore@v5
      with:
        path: |
          /var/cache/palm/tools
          /var/cache/palm/work/*/cache
          /var/cache/palm/work/*/scratch/ccache
        key: palm-${{ runner.os }}-${{ runner.arch }}-${{ inputs.shard }}-${{ github.run_id }}-${{ github.run_attempt }}
        restore-keys: |
          palm-${{ runner.os }}-${{ runner.arch }}-${{ inputs.shard }}-
          palm-${{ runner.os }}-${{ runner.arch }}-
    - id: palm
      shell: bash
      run: '"$GITHUB_ACTION_PATH/palm.sh" run'
      env:
        INPUT_GITHUB_TOKEN: ${{ inputs.github_token }}
        INPUT_CONFIGURE_ARGS: ${{ inputs.configure_args }}
        INPUT_READABLE: ${{ inputs.readable }}
        INPUT_LLM_API_KEY: ${{ inputs.llm_api_key }}
        INPUT_SHARD: ${{ inputs.shard }}
        INPUT_SHARDS: ${{ inputs.shards }}
    # A command can run a fork's code, and what its job saved would reach every branch.
    - if: ${{ !cancelled() && steps.palm.outputs.report && (github.event_name == 'push' || github.event_name == 'pull_request') }}
      uses: actions/cache/save@v5
      with:
        path: |
          /var/cache/palm/tools
          /var/cache/palm/work/*/cache
          /var/cache/palm/work/*/scratch/ccache
        key: ${{ steps.cache.outputs.cache-primary-key }}
