int next(void);

int for_loop(int n) {
  int sum = 0;
  for (int i = 0; i < n; ++i)
    sum += i;
  return sum;
}

int while_break_continue(int n) {
  while (n-- > 0) {
    if (n == 3)
      continue;
    if (n == 5)
      break;
  }
  return 0;
}

int do_while(int n) {
  do
    n /= 2;
  while (n > 1);
  return 0;
}

int once(void) {
  do {
  } while (0);
  return 1;
}

int jumps(int n) {
again:
  if (next() < n)
    goto again;
  return 0;
}

int computed_goto(int n) {
  static void *const labels[] = {&&one, &&two};
  goto *labels[n];
one:
  return 1;
two:
  return 2;
}

int needs_a_second_round(void) {
  int first = 1;
  while (next()) {
    if (!first)
      return 1;
    first = 0;
  }
  return 0;
}

void forever(void) {
  for (;;)
    if (next())
      next();
}
