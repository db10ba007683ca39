#include <gtest/gtest.h>

#include "alarm.h"
#include "bytes.h"
#include "ring.h"

TEST(Hidden, SignedRange) {
  const unsigned char data[] = {0x7F, 0xFF, 0x80, 0x00};
  EXPECT_EQ(readInt16(data), 32767);
  EXPECT_EQ(readInt16(data + 1), -128);
  EXPECT_EQ(readInt16(data + 2), -32768);
}

TEST(Hidden, AlarmLimits) {
  Alarm alarm(1, 5);
  const int values[] = {4, 5, 2, 1, 4};
  const bool expected[] = {false, true, true, false, false};
  for (int i = 0; i < 5; ++i) {
    alarm.observe(values[i]);
    EXPECT_EQ(alarm.on(), expected[i]);
  }
}

TEST(Hidden, RingWrapsManyTimes) {
  Ring ring(2);
  for (int value = 1; value <= 9; ++value) ring.push(value);
  EXPECT_EQ(ring.sum(), 17);
}
