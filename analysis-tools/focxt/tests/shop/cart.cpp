#include "shop.h"

#include <stddef.h>
#if 0
#include <windows.h>
#endif

namespace shop {

static int takings = 0;

bool Cart::add(const Priced &item) {
  if (count_ >= LIMIT)
    return false;
  takings += with_tax(item.price().cents);
  return true;
}

bool add_apple(Cart &cart) { return cart.add(Apple()); }

} // namespace shop
