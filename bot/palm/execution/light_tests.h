// GoogleTest with a TEST that is quicker to compile, for files of many candidates.
//
// The real macro makes a polymorphic class and a factory for each test. Here all tests share one of each. The body
// stays in a class of the usual name, so that FRIEND_TEST and the static members of testing::Test still apply.

#include <gtest/gtest.h>

namespace palm_gate {

class LightTest : public ::testing::Test {
public:
  explicit LightTest(void (*body)()) : body(body) {}

private:
  void TestBody() override { body(); }

  void (*body)();
};

inline ::testing::TestInfo *registerTest(const char *suite, const char *name, const char *file, int line,
                                         void (*body)()) {
  return ::testing::RegisterTest(suite, name, nullptr, nullptr, file, line, [body] { return new LightTest(body); });
}

} // namespace palm_gate

#define PALM_LIGHT_TEST(suite, name)                                                                                   \
  class suite##_##name##_Test : public ::testing::Test {                                                               \
    static void palmBody();                                                                                            \
    static ::testing::TestInfo *const kPalmInfo;                                                                       \
  };                                                                                                                   \
  ::testing::TestInfo *const suite##_##name##_Test::kPalmInfo =                                                        \
      ::palm_gate::registerTest(#suite, #name, __FILE__, __LINE__, palmBody);                                          \
  void suite##_##name##_Test::palmBody()

// In two steps, so that a name which is a macro is expanded as the real TEST expands it.
#undef TEST
#define TEST(suite, name) PALM_LIGHT_TEST(suite, name)
