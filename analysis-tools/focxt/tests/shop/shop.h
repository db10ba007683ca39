#pragma once

#define BASE_LIMIT 4
#define LIMIT (2 * BASE_LIMIT)
#define UNUSED_MACRO 1

namespace shop {

typedef struct {
  int cents;
} Money;

enum class Grade { Plain, Fine };
using Count = unsigned;

union Tag {
  int number;
  char letter;
};

struct Unrelated {};

struct Priced {
  virtual Money price() const = 0;
};

struct Apple : Priced {
  Money price() const override { return {30}; }
};

class Counted {
protected:
  Count count_ = 0;
};

class Cart : public Counted {
public:
  /// Carts come from here.
  static Cart *create(Grade grade);
  /// Refuses an item once the cart is full.
  bool add(const Priced &item);
  int total() const {
    int total_of_all_the_items_in_the_cart = static_cast<int>(count_) * 100;
    return total_of_all_the_items_in_the_cart + tag_.number;
  }

private:
  explicit Cart(Grade grade);
  Tag tag_;
};

void destroy_cart(Cart *cart);
int with_tax(int cents);

template <typename T, int Size> T first_of(const T (&items)[Size]) { return items[0]; }

} // namespace shop
