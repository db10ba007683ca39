namespace shop {

struct Store {
  virtual ~Store();
  virtual int stock(int item) = 0;
  virtual const int &price() const = 0;
  static bool open();
};

class Cart {
public:
  explicit Cart(int size) : size_(size < 0 ? 0 : size) {}

  ~Cart() {
    if (size_)
      size_ = 0;
  }

  bool operator!=(const Cart &other) const { return size_ != other.size_; }

  bool order(Store &store) {
    if (!Store::open())
      return false;
    store.stock(0);
    int left = store.stock(1);
    return left > store.price();
  }

private:
  int size_;
};

int compares(const Cart &a, const Cart &b) { return a != b ? 1 : 0; }

int range_for(const int (&items)[3]) {
  for (int item : items)
    if (item)
      return 1;
  return 0;
}

template <typename Range> int dependent_loop(const Range &items) {
  for (const auto &item : items)
    if (item.empty())
      return 1;
  return 0;
}

template <typename T> int by_size(T) {
  if constexpr (sizeof(T) > 4)
    return 8;
  else
    return 4;
}

int with_lambda(int limit) {
  int hits = 0;
  auto count = [&](int x) {
    if (x > limit)
      hits = 1;
  };
  count(3);
  return hits ? 1 : 0;
}

int with_local_class() {
  struct Sign {
    static int of(int x) { return x < 0 ? -1 : 1; }
  };
  return Sign::of(2);
}

int condition_variable(Store &store) {
  if (int left = store.stock(2))
    return left;
  return 0;
}

} // namespace shop
