#!/bin/bash
# The steps of the runner action. palm runs as root, so that project code can run as a user who has neither sudo,
# nor the Docker socket, nor the job's files.
set -euo pipefail

source_folder=$(cd "$(dirname "$0")/.." && pwd)
cache=${PALM_CACHE_DIR:-/var/cache/palm}

as_root() {
  if [ "$(id -u)" = 0 ]; then
    "$@"
  else
    # sudo drops these two even when it keeps the rest, and the user's compiler may need them.
    sudo --non-interactive --preserve-env env PATH="$PATH" LD_LIBRARY_PATH="${LD_LIBRARY_PATH:-}" "$@"
  fi
}

# The cache steps run as the job's user. Build folders stay the sandbox's, for the next job of a runner that is kept.
hand_back_cache() {
  as_root find "$cache" -path "$cache/work/*/scratch/*" ! -path "$cache/work/*/scratch/ccache*" -prune \
    -o -exec chown --no-dereference "$(id -u):$(id -g)" {} +
}

install_palm() {
  if [ "$(uname)" != Linux ] || ! as_root true; then
    echo "::error title=palm::This action needs a Linux runner with root or passwordless sudo. Use the container action."
    exit 1
  fi
  as_root install -d -m 755 "$cache"
  # Without -I, Python would import modules from the pull request's checkout.
  as_root "$PYTHON" -I -m venv --clear "$cache/python"
  as_root "$cache/python/bin/python" -I -m pip install --quiet --no-cache-dir "$source_folder"
  # The run does without ccache where it cannot be had.
  command -v ccache >/dev/null || as_root apt-get install -qq --no-install-recommends ccache >/dev/null 2>&1 || true
  hand_back_cache
}

# The sandbox's user must be able to pass the folders above one that it may read.
open_the_way_to() {
  local folder
  folder=$(realpath "${1/#\~/$HOME}")
  while folder=$(dirname "$folder") && [ "$folder" != / ]; do
    as_root chmod o+x "$folder"
  done
}

run_palm() {
  local folder
  while read -r folder; do
    [ -z "$folder" ] || open_the_way_to "$folder"
  done <<<"${INPUT_READABLE:-}"
  [ "${GITHUB_EVENT_NAME:-}" != push ] || export PALM_WARM_BUDGET=${PALM_WARM_BUDGET:-900}
  trap hand_back_cache EXIT
  as_root "$cache/python/bin/palm" action
}

"${1:?usage: palm.sh install|run}_palm"
