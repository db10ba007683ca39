int read_sensor(int channel);
void stop(void) __attribute__((noreturn));

int no_branch(int x) { return x + 1; }

int if_else(int x) {
  if (x > 0)
    return 1;
  else
    return 2;
}

int normalised(int *p, int x) {
  if (!p)
    return 1;
  if (!(x != 3))
    return 2;
  return 3;
}

int and_or(int a, int b, int c) {
  if (a && (b || c))
    return 1;
  return 0;
}

int logical_value(int a, int b) { return a && b; }

int negated_group(int a, int b) {
  if (!(a && b))
    return 1;
  return 2;
}

int ternary(int x) { return x < 0 ? -x : x; }

int elvis(int x) { return x ?: 7; }

#define IS_DIGIT(c) ((c) >= '0')
int macro_condition(char c) {
  if (IS_DIGIT(c))
    return 0;
  return 1;
}

int last_definition(int x) {
  int limit = 1;
  if (x)
    limit = read_sensor(x);
  if (limit > 5)
    return limit;
  return 0;
}

int stops(int x) {
  if (x < 0)
    stop();
  return x;
}

int main(void) { return read_sensor(0) ? 1 : 0; }

int test_mode(int on) { return on ? 5 : 6; }
