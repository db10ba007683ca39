# Makes every attempt from the build, which may use the network, and tells the test's listener how they went.
program=${TMPDIR:-/tmp}/attempts
cc -DAS_PROGRAM "-DSOURCE=\"$PWD\"" -o "$program" attempts.c && "$program"
