// The world as the library sees it: a clock and dice that palm sets, a few files, and no way out.
#pragma once

#include <cstdio>
#include <string>
#include <string_view>

namespace palm::surroundings {

// Within an epoch, time and chance repeat exactly. A value that differs between epochs is not one to assert on.
void begin(int epoch);
int epoch();
// Whether the library has drawn a random number since `begin`.
bool usedChance();
void end();

const char *createFile(std::string_view content);
std::FILE *openFile(std::string_view content);
// The one that `openFile` has made with this descriptor, or null.
std::FILE *givenFile(int descriptor);
std::string contentOf(std::FILE *file);
std::string contentOf(const char *path);

// For `getenv`, until `end`. Both texts have to last that long, and a null value is no variable.
void setVariable(const char *name, const char *value);

// Points the standard streams away from palm's requests and replies.
void detachStandardStreams();
std::string takeStandardOutput();
// As a log does. Such a text changes when a line moves or the project is built in another place.
bool namesASource(std::string_view text);
// Empties `stderr`, which from then on keeps what is written to it.
void captureStandardError();
// Since the last time that this was asked. Such a test would wait for ever in a terminal.
bool hasReadStandardInput();

} // namespace palm::surroundings
