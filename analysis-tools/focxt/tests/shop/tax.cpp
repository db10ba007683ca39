#include "shop.h"

int shop::with_tax(int cents) {
  const int rates[] = {20, 5};
  return cents + cents * first_of(rates) / 100;
}
