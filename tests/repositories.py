"""Real git repositories for tests."""

import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

GIT_ENVIRONMENT = {
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_AUTHOR_NAME": "palm tests",
    "GIT_AUTHOR_EMAIL": "tests@example.invalid",
    "GIT_COMMITTER_NAME": "palm tests",
    "GIT_COMMITTER_EMAIL": "tests@example.invalid",
}


@dataclass(frozen=True)
class Repository:
    path: Path

    @classmethod
    def create(cls, path):
        path.mkdir(parents=True, exist_ok=True)
        repository = cls(path)
        repository.git("init", "-q", "-b", "main")
        return repository

    def git(self, *arguments):
        done = subprocess.run(["git", *arguments], cwd=self.path, env=os.environ | GIT_ENVIRONMENT, capture_output=True)
        assert done.returncode == 0, done.stderr.decode(errors="replace")
        return os.fsdecode(done.stdout).strip()

    def write(self, files):
        """Text or bytes by path. None deletes a file, and one that starts with `#!` is executable."""
        for name, content in files.items():
            file = self.path / name
            if content is None:
                file.unlink()
                continue
            data = content.encode() if isinstance(content, str) else content
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(data)
            file.chmod(0o755 if data.startswith(b"#!") else 0o644)

    def commit(self, files, message="Change"):
        self.write(files)
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", message)
        return self.git("rev-parse", "HEAD")
