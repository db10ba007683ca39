"""The values that pass between stages. Nothing here reads, writes or starts anything."""
