"""The runner action's script, with the image made to look like a runner: an ordinary user who has sudo."""

from pathlib import Path

from standin.example import open_last_commit

RUNNER = """
chmod 755 /github /run && chmod 1777 /tmp /var/tmp && rm -r /var/cache/palm /usr/local/bin/palm
apt-get update -qq && apt-get install -qq sudo >/dev/null
useradd --create-home runner && echo 'runner ALL=(ALL) NOPASSWD:ALL' > /etc/sudoers.d/runner
mkdir /home/runner/sdk && echo from-the-sdk > /home/runner/sdk/version && echo dummy-key > /home/runner/key
chmod 750 /home/runner
as_runner() { HOME=/home/runner PYTHON=/usr/bin/python3 setpriv --reuid=runner --regid=runner --clear-groups "$@"; }
as_runner /opt/action/runner/palm.sh install
as_runner /opt/action/runner/palm.sh run
echo "cache files of others: $(find /var/cache/palm ! -user runner ! -path '*/scratch/*' | wc -l)"
"""
SETUP = 'cat /home/runner/sdk/version /home/runner/key; env; echo "user $(id -un 2>&1)"; sudo -n id; exit 1'


def test_project_code_sees_the_named_folder_and_has_neither_the_jobs_user_nor_sudo(hub, workflow, action, project):
    action.entry, action.mounts = ("sh", "-ec", RUNNER), (f"{Path(__file__).parents[2]}:/opt/action:ro",)
    workflow.inputs = {"readable": "~/sdk", "setup_command": SETUP}

    job = workflow.pull_request(open_last_commit(hub, project))

    assert "from-the-sdk" in job.log, job.log
    assert "cache files of others: 0" in job.log
    assert not any(text in job.log for text in ("dummy-", "user runner", "user root", "uid=0")), job.log
