"""A search that sat out each of these waits would not end within the suite's time."""

import pytest

from scopes import edited
from searches import searched

HEADER = """
#pragma once
#include <condition_variable>
#include <mutex>
#include <vector>
class Inbox {
 public:
  void push(unsigned char letter);
  int pop();
 private:
  std::mutex lock_;
  std::condition_variable filled_;
  std::vector<int> letters_;
};
"""
SOURCE = """
#include "inbox.h"
#include <thread>
void Inbox::push(unsigned char letter) {
  const auto add = [&] {
    std::lock_guard<std::mutex> held(lock_);
    letters_.push_back(letter);
    filled_.notify_one();
  };
  ADD;
}
int Inbox::pop() {
  std::unique_lock<std::mutex> held(lock_);
  filled_.wait(held, [&] { return !letters_.empty(); });
  const int letter = letters_.back();
  letters_.pop_back();
  return letter + 0;
}
"""


@pytest.mark.parametrize("add", ["add()", "std::thread(add).join()"])
def test_a_call_that_may_wait_for_ever_is_tested_where_it_does_not(make_repository, add):
    files = {"inbox.h": HEADER, "inbox.cpp": SOURCE.replace("ADD", add)}
    found = searched(make_repository(files, edited(files, ("inbox.cpp", "letter + 0", "letter + 1"))))
    assert [(finding.before, finding.after) for finding in found.proposal.findings] == [("2", "3")]
    assert all(body.count("push(") >= body.count("pop(") > 0 for body in found.bodies("Inbox::pop"))
    assert found.tests("Inbox::pop")
    assert not found.failures


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("if (amount > funds)", "if (amount > purse_funds())"),
        ("{ pthread_mutex_unlock(&lock); return 0; }", "{ return 0; }"),
    ],
)
def test_a_new_deadlock_on_one_mutex_is_reported(make_repository, old, new):
    source = """
#include "purse.h"
#include <pthread.h>
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int funds = 50;
int purse_funds(void) {
  pthread_mutex_lock(&lock);
  int now = funds;
  pthread_mutex_unlock(&lock);
  return now;
}
int purse_pay(unsigned char amount) {
  pthread_mutex_lock(&lock);
  if (amount > funds) { pthread_mutex_unlock(&lock); return 0; }
  funds -= amount;
  pthread_mutex_unlock(&lock);
  return 1;
}
"""
    files = {"purse.h": "int purse_funds(void);\nint purse_pay(unsigned char amount);\n", "purse.c": source}
    found = searched(make_repository(files, edited(files, ("purse.c", old, new))), judge=False)
    assert {(one.function, one.after) for one in found.proposal.findings} == {("purse_pay", "does not return")}


STALLING = {
    "dial.h": "int dial(int number);\n",
    "dial.c": """
#include "dial.h"
#include <signal.h>
#include <unistd.h>
/* It counts in a variable of the C library, which is not restored between runs. */
__attribute__((no_sanitize("coverage"), noinline)) static void stall_now_and_then(void) {
  if (++opterr == 1000 && signal(SIGALRM, SIG_IGN))
    for (;;)
      ;
}
int dial(int number) {
  stall_now_and_then();
  return number > 7;
}
""",
}


def test_a_stall_that_neither_edges_nor_ticks_show_ends_only_its_round(make_repository):
    repository = make_repository(STALLING, edited(STALLING, ("dial.c", "> 7", ">= 7")))
    found = searched(repository, judge=False, step_budget=3000)
    assert [finding.reproducer for finding in found.findings("dial")] == ["dial(7);"]
