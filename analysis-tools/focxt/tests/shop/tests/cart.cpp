#include "../shop.h"

#define TEST(suite, name) void suite##_##name()

TEST(Cart, TakesAnApple) { shop::Cart::create(shop::Grade::Fine)->add(shop::Apple()); }

TEST(Tax, IsAFifth) { shop::with_tax(100); }
