#include "station.h"

#include <gtest/gtest.h>

static void send(Station &station, unsigned char high, unsigned char low) {
  const unsigned char frame[] = {high, low, static_cast<unsigned char>(high + low)};
  ASSERT_TRUE(station.receive(frame));
}

TEST(Station, RejectsDamagedFrames) {
  const unsigned char frame[] = {0, 1, 2};
  EXPECT_FALSE(Station().receive(frame));
}

TEST(Station, ReportsFrost) {
  Station station;
  send(station, 0xFF, 0xCE);
  EXPECT_EQ(station.average(), -50);
}

TEST(Station, StaysOverheatedWhileCoolingDown) {
  Station station;
  send(station, 0, 255);
  send(station, 0, 230);
  EXPECT_TRUE(station.overheated());
}

TEST(Station, AveragesTheNewestReadings) {
  Station station;
  for (unsigned char value : {90, 10, 20, 30}) send(station, 0, value);
  EXPECT_EQ(station.average(), 20);
}
