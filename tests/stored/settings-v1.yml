version: 1
base: develop
configure_args: [-DWITH_UTILS=ON]
exclude:
  - third_party/**
test-command: ctest --test-dir "$PALM_BUILD_DIR"
max_tests: 12
time_budget: 600
delivery: both
dismissed: [behaviour_change:insert_at]
