import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import palm
from model_project import BASE
from scripted_model import serve

KEY = "sk-secret-0123456789"
WRONG = "EXPECT_EQ(post::fee(20), 75);"


@pytest.mark.slow
def test_a_killed_run_resumes_without_repeating_an_answered_request(make_repository, tmp_path):
    repository = make_repository(BASE)
    command = [sys.executable, "-m", "palm", "generate", repository.path, "--function", "post::fee"]
    command += ["--engine", "model", "--model-mode", "cxt", "--out", tmp_path]

    def script(prompt):
        if len(model.prompts) == 2:
            first_run.kill()
            return None
        body = WRONG.replace("75", "80") if WRONG in prompt else WRONG
        return f"```cpp\nTEST(Fee, IsLowUpToTwentyGrams) {{ {body} }}\n```"

    with serve(script) as model:
        environment = os.environ | {
            "PYTHONPATH": str(Path(palm.__file__).parents[1]),
            "PALM_LLM_BASE_URL": model.url,
            "PALM_LLM_MODEL": "scripted",
            "PALM_LLM_API_KEY": KEY,
        }
        first_run = subprocess.Popen(command, env=environment)
        assert first_run.wait() == -signal.SIGKILL
        second_run = subprocess.run(command, env=environment, capture_output=True, text=True)

    assert second_run.returncode == 0, second_run.stderr
    _, unanswered, asked_again = model.prompts
    assert unanswered == asked_again
    patch = (tmp_path / "tests.patch").read_text()
    assert "EXPECT_EQ(post::fee(20), 80);" in patch
    assert "first expected" in patch
    assert json.loads((tmp_path / "report.json").read_text())["model"]["requests"] == 1
    written = [path.read_text() for path in tmp_path.rglob("*") if path.is_file()]
    assert KEY not in "".join([second_run.stdout, second_run.stderr, *written])
