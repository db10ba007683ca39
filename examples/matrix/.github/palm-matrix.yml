parameters:
  build_type: [Debug, Release]
  shared: [ON, OFF]
  RING_SMALL_INDEX: [ON, OFF]
  RING_LARGE: [ON, OFF]
