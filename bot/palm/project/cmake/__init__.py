"""CMake projects, read through the File API."""
