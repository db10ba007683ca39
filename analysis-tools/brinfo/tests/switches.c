enum colour { RED, GREEN };

int falls_through(int x) {
  int n = 0;
  switch (x) {
  case 1:
    n = 10;
  case 2:
    return n;
  default:
    return -1;
  }
}

int without_default(int x) {
  switch (x & 3) {
  case 0:
    break;
  case 1 ... 2:
    return 1;
  }
  return 0;
}

int every_enumerator(enum colour c) {
  switch (c) {
  case RED:
    return 1;
  case GREEN:
    return 2;
  }
  return 3;
}

int case_decided_earlier(int x) {
  if (x < 2)
    return 0;
  switch (x) {
  case 1:
    return 1;
  default:
    return 2;
  }
}
