#!/bin/sh
# Runs the model engine end to end against llama.cpp with a very small real model.
# It tests the protocol and the handling of poor replies, and says nothing of quality.
#
# Usage: benchmarks/llama_server.sh WORK_FOLDER [PALM FLAG]...
# Needs micromamba, curl, and palm on the PATH or in $PALM. It downloads the server and a model of 270 MB once.
set -eu

here=$(cd "$(dirname "$0")" && pwd)
mkdir -p "$1"
work=$(cd "$1" && pwd)
shift
port=${PORT:-8391}

[ -x "$work/llama/bin/llama-server" ] || micromamba create -y -q -p "$work/llama" -c conda-forge 'llama.cpp=9222=cpu*'
if [ ! -f "$work/model.gguf" ]; then
  python3 -m venv "$work/venv"
  "$work/venv/bin/pip" install -q gguf==0.19.0 huggingface_hub==2.8.0 safetensors==0.8.0 ml_dtypes==0.7.0
  "$work/venv/bin/python" "$here/llama_gguf.py" HuggingFaceTB/SmolLM2-135M-Instruct "$work/model.part"
  mv "$work/model.part" "$work/model.gguf"
fi

# A new checkout has no cached replies.
run=$(mktemp -d "$work/run-XXXXXX")
mkdir "$run/project"
cat >"$run/project/CMakeLists.txt" <<'END'
cmake_minimum_required(VERSION 3.16)
project(larger CXX)
add_library(larger larger.cpp)
target_include_directories(larger PUBLIC .)
END
echo 'int larger(int a, int b);' >"$run/project/larger.h"
cat >"$run/project/larger.cpp" <<'END'
#include "larger.h"

int larger(int a, int b) {
  if (a > b) {
    return a;
  }
  return b;
}
END
git -C "$run/project" init -q
git -C "$run/project" add .
git -C "$run/project" -c user.name=palm -c user.email=palm@example.invalid commit -qm "Add larger"

PALM_LLM_API_KEY=$(basename "$run")-key
"$work/llama/bin/llama-server" --model "$work/model.gguf" --host 127.0.0.1 --port "$port" --api-key "$PALM_LLM_API_KEY" \
  --ctx-size 2048 --parallel 1 --threads 1 --seed 1 >"$run/server.log" 2>&1 &
server=$!
trap 'kill "$server"' EXIT
curl --silent --fail --retry 120 --retry-delay 1 --retry-all-errors --output /dev/null "http://127.0.0.1:$port/health"

export PALM_LLM_API_KEY PALM_LLM_BASE_URL="http://127.0.0.1:$port/v1" PALM_LLM_MODEL=SmolLM2-135M-Instruct
${PALM:-palm} generate "$run/project" --all --engine model --out "$run/out" --llm-concurrency 1 --llm-timeout 600 \
  --llm-reply-tokens 256 --repair-rounds 2 --repair-choices 1 "$@"
${PALM:-palm} inspect "$run/out"
python3 -c 'import json, sys; print(json.load(open(sys.argv[1]))["model"])' "$run/out/report.json"
