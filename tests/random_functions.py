"""Random C and C++ functions that can report which branches they take.

Each condition is written `T(...)`, each switch's subject `S(...)` and each plain statement after `L`, one to a line.
The macros vanish in the source that is analysed, and print in the one that is run.
"""

import random

PLAIN = "#define T(c) (c)\n#define S(e) (e)\n#define L\nextern int g; void poke(int *); int risky(int);\n"
TRACED = (
    "#define T(c) note('T', __LINE__, !!(c))\n#define S(e) note('S', __LINE__, e)\n#define L note('L', __LINE__, 0);\n"
    "extern int g; void poke(int *); int risky(int); long note(char, int, long);\n"
)
DRIVER = r"""
#include <math.h>
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
int g;
static int steps;
static jmp_buf out_of_steps;
static char seen[LINES][16];
static int pick(void) { return rand() % 9 - 3; }
void poke(int *p) { *p = pick(); g = pick(); }
int risky(int x) {
  g = pick();
#ifdef __cplusplus
  if (rand() % 3 == 0) { if (rand() % 2) throw 1; throw 1.0; }
#endif
  return x + pick();
}
long note(char kind, int line, long value) {
  if (!seen[line][value & 15]) printf("%c %d %ld\n", kind, line, value);
  seen[line][value & 15] = 1;
  if (++steps > 200) longjmp(out_of_steps, 1);
  return value;
}
static void run(int (*function)(int, unsigned, double, int *)) {
  int cell = pick();
  g = pick();
  steps = 0;
  if (setjmp(out_of_steps)) return;
#ifdef __cplusplus
  try {
#endif
    function(pick(), pick(), rand() % 4 ? pick() : NAN, rand() % 2 ? &g : &cell);
#ifdef __cplusplus
  } catch (...) {}
#endif
}
"""
_INTEGERS = ("a", "a", "b", "x", "x", "y", "small", "wide", "g", "*p")
_COMPARISONS = ("<", "<=", ">", ">=", "==", "!=")


class Writer:
    def __init__(self, seed, language):
        self.random = random.Random(f"{seed} {language}")
        self.is_cxx = language == "c++"
        self.names = []

    def function(self, name):
        # Few variables, so that conditions meet again and often contradict each other.
        self.names = self.random.sample(_INTEGERS, 3)
        body = [self.block(3, ()), "middle: ;", self.block(3, ())]
        head = f"int {name}(int a, unsigned b, double d, int *p) {{"
        return "\n".join([head, "int x = 0, y = a; unsigned char small = b; long wide = 1;", *body, "L return x;", "}"])

    def pick(self, *options):
        return self.random.choice(options)()

    def name(self):
        return self.random.choice(self.names)

    def constant(self):
        return self.random.choice(["-1", "0", "0", "1", "1", "2", "3", "2u", "255", "257", "-1ul", "(1l << 32)"])

    def comparison(self):
        return self.random.choice(_COMPARISONS)

    def atom(self):
        return self.pick(
            self.name,
            lambda: f"{self.name()} {self.comparison()} {self.constant()}",
            lambda: f"{self.name()} {self.comparison()} {self.constant()}",
            lambda: f"{self.constant()} {self.comparison()} {self.name()}",
            lambda: f"{self.name()} {self.comparison()} {self.name()}",
            lambda: f"d {self.comparison()} {self.random.choice(['1.0', self.name()])}",
            lambda: f"({self.random.choice(['char', 'unsigned', 'long'])}){self.name()} {self.comparison()} 0",
            lambda: f"{self.name()} & 1",
            lambda: self.pick(lambda: f"({self.name()})-- > 0", lambda: f"({self.name()} = risky(a)) != 1"),
        )

    def condition(self, depth=2):
        if depth == 0 or self.random.random() < 0.6:
            return f"\nT({self.atom()})"
        return self.pick(
            lambda: f"({self.condition(depth - 1)} && {self.condition(depth - 1)})",
            lambda: f"({self.condition(depth - 1)} || {self.condition(depth - 1)})",
            lambda: f"\n!{self.condition(depth - 1).lstrip()}",
        )

    def simple(self):
        return "L " + self.pick(
            lambda: f"{self.name()} = {self.constant()};",
            lambda: f"{self.name()} = {self.name()};",
            lambda: f"{self.name()} += 1;",
            lambda: f"{self.name()} = risky(x);",
            lambda: self.random.choice(["poke(&y);", "poke(p);", "p = &y;", "d = -d;"]),
            lambda: f"x = {self.condition(0)} {self.random.choice(['&&', '||'])} {self.condition(1)};",
            lambda: f"x = {self.condition(1)} ? {self.name()} : {self.constant()};",
        )

    def block(self, depth, jumps):
        return "{\n" + "\n".join(self.statement(depth, jumps) for _ in range(self.random.randint(1, 3))) + "\n}"

    def statement(self, depth, jumps):
        if depth == 0 or self.random.random() < 0.35:
            return self.simple()

        def inner(*more):
            return self.block(depth - 1, (*jumps, *more))

        leaving = ["return 1;", "goto middle;", *jumps, *(["throw 1;", "throw 2.0;"] if self.is_cxx else [])]
        options = [
            lambda: f"if ({self.condition()}) {inner()}",
            lambda: f"if ({self.condition()}) {inner()} else {inner()}",
            lambda: f"if ({self.condition()}) {{\nL {self.random.choice(leaving)}\n}}",
            lambda: f"while ({self.condition()}) {inner('break;', 'continue;')}",
            lambda: f"do {inner('break;', 'continue;')} while ({self.condition()});",
            lambda: f"for (x = 0; {self.condition()}; ++x) {inner('break;', 'continue;')}",
            lambda: self.switch(lambda: inner("break;")),
        ]
        if self.is_cxx:
            caught = self.random.choice(["double", "..."])
            options.append(lambda: f"try {inner()} catch (int) {inner()} catch ({caught}) {inner()}")
        return self.pick(*options)

    def switch(self, body):
        labels = self.random.sample(["case 0", "case 1", "case 2", "case 3", "default"], 3)
        cases = "\n".join(f"{label}: {body()} {self.random.choice(['break;', ''])}" for label in labels)
        return f"switch (\nS({self.name()})) {{\n{cases}\n}}"


def random_program(seed, language, count):
    """The source to analyse and the source to run, with each function on the same lines in both."""
    writer = Writer(seed, language)
    functions = "\n".join(writer.function(f"f{index}") for index in range(count)) + "\n"
    runs = "".join(f"run(f{index}); " for index in range(count))
    main = f"int main(void) {{ for (int round = 0; round < 400; ++round) {{ {runs}}} }}\n"
    lines = functions.count("\n") + 10
    return PLAIN + functions, f"{TRACED}{functions}#define LINES {lines}{DRIVER}{main}"
