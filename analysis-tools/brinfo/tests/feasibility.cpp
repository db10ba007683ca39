int counter;
void touch();
void fill(int &value);
struct Guard {
  ~Guard();
};

int ranges(int x) {
  if (x > 5)
    if (x < 3)
      return 1;
  return 0;
}

int orders(int a, int b) {
  if (a < b)
    if (b <= a)
      return 1;
  return 0;
}

int flags(int x) {
  bool seen = false;
  if (x)
    seen = true;
  if (seen)
    return 1;
  return 0;
}

int never_negative(unsigned x) {
  if (x < 0)
    return 1;
  return 0;
}

int global_unchanged() {
  if (counter > 0)
    if (counter == 0)
      return 1;
  return 0;
}

int global_after_call() {
  if (counter > 0) {
    touch();
    if (counter == 0)
      return 1;
  }
  return 0;
}

int global_after_destructor() {
  if (counter > 0) {
    { Guard guard; }
    if (counter == 0)
      return 1;
  }
  return 0;
}

int written_by_reference() {
  int x = 0;
  fill(x);
  return x ? 1 : 2;
}

int written_by_alias(int y) {
  int x;
  int &alias = (x = 0);
  alias = y;
  return x ? 1 : 2;
}

int assigned_twice(int y) {
  int x;
  (x = 0) = y;
  return x ? 1 : 2;
}

int is_volatile(volatile int *port) {
  if (*port)
    if (!*port)
      return 1;
  return 0;
}

int not_a_number(double a, double b) {
  if (a < b)
    return 1;
  if (a >= b)
    return 2;
  return 3;
}

int wraps(int x) {
  if (x < 0)
    if (x > 5u)
      return 1;
  return 0;
}

int beyond_long(unsigned long x) {
  if (x > 0x7fffffffffffffffUL)
    if (x > 0xfffffffffffffff0UL)
      return 1;
  return 0;
}
