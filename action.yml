name: palm
description: Writes and verifies unit tests for the C and C++ functions that a pull request changes.
branding:
  icon: check-circle
  color: green

# An input that is left empty falls back to .github/palm.yml, and then to the default named here.
inputs:
  github_token:
    description: The token with which palm reads, comments and pushes.
    default: ${{ github.token }}
  bot_login:
    description: With a GitHub App's token, the App's account, such as `my-app[bot]`.
  delivery:
    description: "`comment` (default), `branch` for a follow-up pull request, or `both`."
  fail_on:
    description: "`never` (default), `error` for palm's own errors, or `findings` for new crashes and behaviour changes too."
  sign_off:
    description: "`Name <address>` to author and sign off palm's commits."
  skip_label:
    description: A pull request with this label is left alone. Default `palm:skip`.
  memory_errors:
    description: "`show` or `withhold` the input for a memory error that the base has. Default: withhold in a public repository."
  project_folder:
    description: The project's folder within the repository. Default the root.
  packages:
    description: Debian packages to install first, separated by spaces. Names only.
  setup_command:
    description: A shell command to run before configuring. It runs in the sandbox, with network and without root or secrets.
  configure_args:
    description: Arguments for the project's configure step, one on each line.
  build_command:
    description: A shell command that builds the project, where CMake, Meson or plain Make does not.
  test_command:
    description: A shell command that runs the project's own tests.
  exclude:
    description: Paths to leave out, one gitignore-style pattern on each line.
  time_budget:
    description: Seconds for the whole run, building included.
  max_tests:
    description: The most tests to deliver. Default 40.
  engine:
    description: "`auto` (default), `search` or `model`."
  llm_model:
    description: The model to ask for what the search does not reach. Without one, palm uses no model.
  llm_base_url:
    description: The address of an OpenAI-compatible endpoint.
  llm_api_key:
    description: That endpoint's key.
  shard:
    description: "`I/N`: do only that share of the functions, and post nothing."
  shards:
    description: A folder with the results of such jobs, to join and post instead of generating.
  results:
    description: A folder with a finished run, to post instead of generating.

outputs:
  tests:
    description: How many tests the patch adds.
  findings:
    description: How many behaviour changes, crashes and fixed crashes palm found.
  patch:
    description: The path of `tests.patch` in the workspace.
  report:
    description: The path of `report.json` in the workspace. Empty where palm generated nothing.
  comment_url:
    description: The address of palm's comment.
  pull_request_url:
    description: The address of the follow-up pull request.
  commit:
    description: The commit that `/palm apply` made.

runs:
  using: docker
  # The release workflow replaces this with the published image on the tag of the major version.
  image: Dockerfile
