import pytest

from palm.sandbox import Command, Sandbox
from palm.sandbox.launcher_build import system_compiler
from palm.sandbox.trusted import run_trusted
from palm.settings import Settings
from palm.workspace import open_workspace

# One action for each first argument. The exit code says whether the kernel allowed it.
PROBE = r"""
#include <arpa/inet.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/un.h>
#include <unistd.h>
int main(int, char** arguments) {
  const char* action = arguments[1];
  if (!strcmp(action, "tcp") || !strcmp(action, "udp")) {
    sockaddr_in to{AF_INET, htons(atoi(arguments[2])), {htonl(INADDR_LOOPBACK)}};
    return connect(socket(AF_INET, action[0] == 't' ? SOCK_STREAM : SOCK_DGRAM, 0), (sockaddr*)&to, sizeof to) != 0;
  }
  if (!strcmp(action, "unix")) {
    sockaddr_un to{AF_UNIX};
    strcpy(to.sun_path, arguments[2]);
    return connect(socket(AF_UNIX, SOCK_STREAM, 0), (sockaddr*)&to, sizeof to) != 0;
  }
  if (!strcmp(action, "signal-parent")) return kill(getppid(), 0) != 0;
  if (!strcmp(action, "allocate")) {
    for (int block = 0; block < 300; ++block) memset(malloc(1 << 20), 1, 1 << 20);
  }
  if (!strcmp(action, "fork")) {
    for (int generation = 0; generation < 7; ++generation) fork();
  }
  return sleep(60);
}
"""


class Confined:
    """A sandbox with a folder to work in, and a checkout that it must not see."""

    def __init__(self, workspace, checkout, **options):
        self.workspace, self.checkout = workspace, checkout
        self.sandbox = Sandbox(workspace, Settings().cache_dir, hidden=[checkout], **options)
        self.folder = workspace.scratch("work", empty=True)

    def command(self, *argv, timeout=60, **options):
        return Command(argv, self.folder, timeout, writable=[self.folder], **options)

    def run(self, *argv, **options):
        return self.sandbox.run(self.command(*argv, **options))

    def shell(self, script, *arguments, **options):
        return self.run("sh", "-c", script, "sh", *arguments, **options)


@pytest.fixture(scope="session")
def sandbox_workspace(make_folder):
    checkout = make_folder("checkout")
    with open_workspace(make_folder("cache"), checkout) as workspace:
        yield workspace, checkout


@pytest.fixture(scope="session")
def probe(sandbox_workspace, make_folder):
    program = make_folder() / "probe"
    built = run_trusted([system_compiler(), "-x", "c++", "-", "-o", program], stdin=PROBE.encode())
    assert built.ok, built.text
    return sandbox_workspace[0].cache.put("probe", program)


@pytest.fixture
def confine(sandbox_workspace):
    return lambda **options: Confined(*sandbox_workspace, **options)


@pytest.fixture
def confined(confine):
    return confine()
