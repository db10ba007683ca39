#include "common/Json.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/JSON.h>
#include <llvm/Support/Path.h>

namespace palm {

namespace json {

void Value::append(double number) { llvm::raw_string_ostream(text_) << llvm::json::Value(number); }

void Value::append(llvm::StringRef text) {
  std::string mended;
  if (!llvm::json::isUTF8(text))
    text = mended = llvm::json::fixUTF8(text);
  text_.reserve(text_.size() + text.size() + 2);
  text_ += '"';
  const char *copied = text.begin();
  for (const char *next = copied; next != text.end(); ++next) {
    const auto character = static_cast<unsigned char>(*next);
    if (character >= ' ' && character != '"' && character != '\\')
      continue;
    text_.append(copied, next - copied) += '\\';
    copied = next + 1;
    if (character >= ' ' || character == '\n')
      text_ += character == '\n' ? 'n' : *next;
    else
      text_.append({'u', '0', '0', llvm::hexdigit(character / 16), llvm::hexdigit(character % 16)});
  }
  text_.append(copied, text.end() - copied) += '"';
}

void Value::append(const Object &object) {
  size_t size = text_.size() + 2;
  for (const auto &[key, value] : object.members_)
    size += key.size() + value.text_.size() + 4;
  text_.reserve(size);
  text_ += '{';
  for (const auto &[key, value] : object.members_) {
    text_ += '"';
    text_.append(key.data(), key.size()).append("\":").append(value.text_) += ',';
  }
  close('}');
}

void Value::close(char bracket) {
  if (text_.back() == ',')
    text_.pop_back();
  text_ += bracket;
}

Object::Object(std::initializer_list<Member> members) {
  for (const Member &member : members)
    members_.push_back({member.key, std::move(member.value)});
}

Value &Object::operator[](llvm::StringRef key) {
  const auto known = llvm::find_if(members_, [&](const Member &member) { return member.key == key; });
  return known == members_.end() ? members_.emplace_back(Member{key, {}}).value : known->value;
}

} // namespace json

bool writeFile(llvm::StringRef path, llvm::StringRef text) {
  const llvm::StringRef folder = llvm::sys::path::parent_path(path);
  llvm::Error failure =
      llvm::errorCodeToError(folder.empty() ? std::error_code() : llvm::sys::fs::create_directories(folder));
  if (!failure)
    failure = llvm::writeToOutput(path, [&](llvm::raw_ostream &out) {
      out << text;
      return llvm::Error::success();
    });
  if (!failure)
    return true;
  llvm::errs() << "error: cannot write " << path << ": " << llvm::toString(std::move(failure)) << '\n';
  return false;
}

bool writeJson(llvm::StringRef path, const json::Value &document) {
  return writeFile(path, llvm::formatv("{0:2}\n", llvm::cantFail(llvm::json::parse(document.text()))).str());
}

} // namespace palm
