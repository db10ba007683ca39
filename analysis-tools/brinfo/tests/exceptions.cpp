struct Error {};
struct Timeout : Error {};
int fetch(int key);
int safe() noexcept;

int throws(int x) {
  if (x < 0)
    throw Error();
  return x;
}

int catches_own_throw(int x) {
  try {
    if (x)
      throw Timeout();
  } catch (int) {
    return 1;
  } catch (const Error &) {
    return 2;
  } catch (...) {
    return 3;
  }
  return 0;
}

int catches_callee(int key) {
  try {
    return fetch(key);
  } catch (const Timeout &) {
    return -1;
  } catch (...) {
    throw;
  }
}

int nothing_throws() {
  try {
    return safe();
  } catch (...) {
    return -1;
  }
}

int interrupted() {
  int step = 0;
  try {
    fetch(1);
    step = 1;
    fetch(2);
  } catch (...) {
    return step ? 2 : 1;
  }
  return 0;
}

struct Cache {
  int value;
  Cache() try : value(fetch(0)) {
  } catch (const Error &) {
    throw Timeout();
  }
};
