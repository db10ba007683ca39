"""For each kind of C++ type: how a thunk makes and reads a value of it, and how a test writes and checks one."""
