"""The build rules of delivered tests, for each build system.

One shared file finds the framework and gathers the rest. It says nothing of any one test, so two pull requests add
the very same lines and merge cleanly. Each test program then has a small file of its own, which later runs only add to.
"""
