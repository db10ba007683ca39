#include "value_mutator.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <cmath>
#include <iterator>

namespace palm {
namespace {

using Kind = Domain::Kind;

constexpr std::size_t MostOutputs = 256;
constexpr std::string_view Letters = "abcdefghijklmnopqrstuvwxyz";
constexpr std::string_view Punctuation = " \t\n\r,.:;-+_/\\\"'=()[]{}<>#&*!?|%@~$";

// Arithmetic on operands wraps, as it does in the registers that they came from.
std::int64_t plus(std::int64_t left, std::int64_t right) {
  return static_cast<std::int64_t>(static_cast<std::uint64_t>(left) + static_cast<std::uint64_t>(right));
}

std::int64_t minus(std::int64_t left, std::int64_t right) { return plus(left, plus(~right, 1)); }

// An operand does not say whether it was signed, so a value out of range is read the other way first.
std::int64_t fit(const Domain &domain, std::int64_t value) {
  if (domain.low == 0 && value < 0)
    return value & domain.high;
  if (domain.low < 0 && value > domain.high && value / 2 <= domain.high)
    return value + 2 * domain.low;
  return std::clamp(value, domain.low, domain.high);
}

std::string hexadecimal(std::uint64_t number) {
  std::array<char, 16> digits{};
  return {digits.begin(), std::to_chars(digits.begin(), digits.end(), number, 16).ptr};
}

bool isWideCodePoint(std::int64_t value) { return value >= 0x80 && value <= 0x10FFFF; }

std::string utf8(std::int64_t codePoint) {
  const int following = codePoint < 0x800 ? 1 : codePoint < 0x10000 ? 2 : 3;
  std::string bytes(1, static_cast<char>((0xFF80 >> following) | (codePoint >> (6 * following))));
  for (int place = following - 1; place >= 0; --place)
    bytes += static_cast<char>(0x80 | ((codePoint >> (6 * place)) & 0x3F));
  return bytes;
}

std::size_t findInAnyCase(const std::string &text, const std::string &lowerCase) {
  const auto found = std::search(text.begin(), text.end(), lowerCase.begin(), lowerCase.end(),
                                 [](unsigned char own, unsigned char lower) { return std::tolower(own) == lower; });
  return found == text.end() ? std::string::npos : found - text.begin();
}

std::string littleEndian(std::int64_t value, std::size_t size) {
  std::string bytes;
  for (std::size_t i = 0; i < size; ++i)
    bytes += static_cast<char>(static_cast<std::uint64_t>(value) >> (8 * i));
  return bytes;
}

void fitBytes(const Domain &domain, std::string &bytes) {
  if (domain.kind == Kind::Text)
    bytes.erase(std::remove(bytes.begin(), bytes.end(), '\0'), bytes.end());
  bytes.resize(std::clamp<std::size_t>(bytes.size(), domain.low, domain.high), domain.kind == Kind::Text ? 'a' : '\1');
}

} // namespace

void ValueMutator::learnFrom(const Trace &trace) {
  comparisons.clear();
  // In a large library, the comparisons in scope are lost among the others.
  if (random.oneIn(3))
    std::copy_if(trace.comparisons.begin(), trace.comparisons.end(), std::back_inserter(comparisons),
                 [](const Comparison &comparison) { return comparison.inFocus; });
  if (comparisons.empty())
    comparisons = trace.comparisons;
  textComparisons = trace.textComparisons;
}

void ValueMutator::rememberOutput(const std::string &bytes) {
  if (outputs.size() < MostOutputs)
    outputs.push_back(bytes);
  else
    outputs[random.below(MostOutputs)] = bytes;
}

const Comparison &ValueMutator::comparisonWith(std::int64_t value) {
  const std::size_t start = random.below(comparisons.size());
  for (std::size_t i = 0; i < comparisons.size() && start % 3 != 2; ++i) {
    const Comparison &comparison = comparisons[(start + i) % comparisons.size()];
    if (comparison.left == value || comparison.right == value)
      return comparison;
  }
  return random.pick(comparisons);
}

std::int64_t ValueMutator::makeInteger(const Domain &domain) {
  if (domain.kind == Kind::Named || (!domain.named.empty() && domain.kind == Kind::Integer && random.oneIn(2)))
    return random.pick(domain.named);
  if (domain.kind == Kind::Flags)
    return (random.oneIn(2) ? random.pick(domain.named) : 0) | (random.oneIn(3) ? random.pick(domain.named) : 0);
  switch (random.below(10)) {
  case 0:
  case 1:
  case 2:
    if (!catalog.integers.empty())
      return fit(domain, plus(random.pick(catalog.integers), random.between(-1, 1)));
    [[fallthrough]];
  case 3:
    return fit(domain, random.between(0, 300));
  case 4:
    return fit(domain, random.between(domain.low < 0 ? -20 : 0, 20));
  case 5:
    return fit(domain, static_cast<std::int64_t>(random.next() >> (1 + random.below(63))));
  default:
    return fit(domain, random.between(0, 5));
  }
}

std::int64_t ValueMutator::mutateInteger(const Domain &domain, std::int64_t value) {
  if (domain.kind == Kind::Flags)
    return value ^ random.pick(domain.named);
  if (domain.kind == Kind::Named || random.oneIn(4))
    return makeInteger(domain);
  if (!comparisons.empty() && !random.oneIn(3)) {
    // Moving by the gap between two operands closes it whenever one of them follows this value.
    const Comparison &comparison = comparisonWith(value);
    const std::int64_t gap = minus(comparison.right, comparison.left);
    const bool isRight = comparison.right == value || (comparison.left != value && random.oneIn(2));
    return fit(domain,
               plus(isRight ? minus(value, gap) : plus(value, gap), random.oneIn(2) ? 0 : random.between(-1, 1)));
  }
  switch (random.below(8)) {
  case 0:
    return fit(domain, plus(value, value));
  case 1:
    return fit(domain, value / 2);
  case 2:
    return domain.low < 0 ? fit(domain, minus(0, value)) : value;
  case 3:
    return random.oneIn(2) ? domain.high : domain.low;
  case 4:
    return fit(domain, value ^ (std::int64_t{1} << random.below(16)));
  default:
    return std::clamp(plus(value, random.between(-3, 3)), domain.low, domain.high);
  }
}

double ValueMutator::makeUnevenReal() {
  const auto powerOfTen = [&](std::size_t most) {
    std::size_t power = 1;
    for (std::size_t zeros = random.below(most + 1); zeros > 0; --zeros)
      power *= 10;
    return power;
  };
  const auto digits = static_cast<double>(random.below(100 * powerOfTen(6)));
  const auto scale = static_cast<double>(powerOfTen(12));
  return random.oneIn(4) ? digits * scale : digits / scale;
}

double ValueMutator::makeReal() {
  if (!catalog.reals.empty() && random.oneIn(3))
    return random.pick(catalog.reals);
  if (!catalog.integers.empty() && random.oneIn(4))
    return static_cast<double>(random.pick(catalog.integers));
  if (random.oneIn(12))
    return random.pick(std::array{1e10, -1e10, 1e-7, 1e30, 0.1, 1.0 / 3, double{INFINITY}, double{NAN}});
  // A power of two has a nearer neighbour below than above, which code for reals treats apart.
  if (random.oneIn(12))
    return std::ldexp(1.0, static_cast<int>(random.between(-80, 80)));
  // Numerical code has paths that no round number takes.
  if (random.oneIn(6))
    return makeUnevenReal();
  return static_cast<double>(random.between(-8, 24)) / (random.oneIn(2) ? 2 : 1);
}

double ValueMutator::mutateReal(double value) {
  switch (random.below(6)) {
  case 0:
    return value + random.pick(std::array{-1.0, 1.0, -0.5, 0.5, -0.01, 0.01});
  case 1:
    return value * random.pick(std::array{-1.0, 2.0, 0.5, 10.0, 0.1});
  case 2:
    return value + makeReal();
  default:
    return makeReal();
  }
}

char ValueMutator::makeCharacter(const Domain &domain) {
  switch (random.below(8)) {
  case 0:
  case 1:
    return random.pick(Punctuation);
  case 2:
    return static_cast<char>('0' + random.below(10));
  case 3:
    return static_cast<char>(random.oneIn(2) ? 'A' + random.below(26) : random.next());
  case 4:
  case 5:
    if (!catalog.integers.empty())
      return static_cast<char>(random.pick(catalog.integers));
    [[fallthrough]];
  default:
    return domain.kind == Kind::Bytes && random.oneIn(2) ? static_cast<char>(random.below(8)) : random.pick(Letters);
  }
}

std::string ValueMutator::makeWord() {
  if (!catalog.words.empty() && !random.oneIn(3))
    return random.pick(catalog.words);
  if (random.oneIn(2))
    return std::to_string(catalog.integers.empty() || random.oneIn(2)
                              ? random.between(0, 120)
                              : plus(random.pick(catalog.integers), random.between(-1, 1)));
  return std::string(Letters.substr(random.below(3), 1 + random.below(3)));
}

std::string ValueMutator::makeBytes(const Domain &domain) {
  const auto shorterOfTwo = [&](const std::vector<std::string> &texts) {
    const std::string &first = random.pick(texts);
    const std::string &second = random.pick(texts);
    return first.size() < second.size() ? first : second;
  };
  if (!catalog.examples.empty() && random.oneIn(4))
    return shorterOfTwo(catalog.examples);
  if (!outputs.empty() && random.oneIn(domain.kind == Kind::Bytes ? 3 : 8))
    return shorterOfTwo(outputs);
  if (random.oneIn(2))
    return makeWord();
  std::string bytes;
  for (std::size_t length = random.below(random.oneIn(4) ? 40 : 6); bytes.size() < length;)
    bytes += makeCharacter(domain);
  return bytes;
}

void ValueMutator::followComparison(std::string &bytes) {
  const Comparison &comparison = random.pick(comparisons);
  const bool swapped = random.oneIn(4);
  const std::int64_t seen = swapped ? comparison.right : comparison.left;
  const std::int64_t wanted =
      plus(swapped ? comparison.left : comparison.right, random.oneIn(3) ? random.between(-1, 1) : 0);
  const auto isByte = [](std::int64_t value) { return value >= -128 && value < 256; };
  const std::string digits = hexadecimal(seen);
  // One or two such digits are often there by chance.
  if (const std::size_t at = findInAnyCase(bytes, digits);
      at != std::string::npos && (!isByte(seen) || (!isByte(wanted) && random.oneIn(3)))) {
    const std::string others = hexadecimal(wanted);
    bytes.replace(at, std::max(digits.size(), others.size()), others);
    return;
  }
  // A decoder compares a character that no bytes of the text spell as a number.
  const bool isCharacter = isWideCodePoint(seen) || (seen > ' ' && seen <= '~');
  if (isWideCodePoint(wanted) && isCharacter && (!isByte(wanted) || (comparison.bytes > 1 && random.oneIn(2)))) {
    const std::string character = isWideCodePoint(seen) ? utf8(seen) : littleEndian(seen, 1);
    if (const std::size_t at = bytes.find(character); at != std::string::npos && random.oneIn(2)) {
      bytes.replace(at, character.size(), utf8(wanted));
      return;
    }
  }
  std::size_t width = isByte(seen) && isByte(wanted) && !random.oneIn(8) ? 1 : comparison.bytes;
  // A field is often widened before it is compared.
  while (width > 2 && static_cast<std::uint64_t>(seen | wanted) >> (4 * width) == 0 && !random.oneIn(3))
    width /= 2;
  std::string from = littleEndian(seen, width);
  std::string to = littleEndian(wanted, width);
  if (random.oneIn(width == 1 ? 8 : 2)) {
    from = std::to_string(seen);
    to = std::to_string(wanted);
  } else if (random.oneIn(4)) {
    std::reverse(from.begin(), from.end());
    std::reverse(to.begin(), to.end());
  }
  std::size_t position = bytes.find(from, random.below(bytes.size()));
  position = position == std::string::npos ? bytes.find(from) : position;
  if (position != std::string::npos)
    bytes.replace(position, random.oneIn(4) ? 0 : from.size(), to);
  else
    bytes.insert(seen == 0 || random.oneIn(2) ? bytes.size() : random.below(bytes.size() + 1), to);
}

void ValueMutator::followTextComparison(std::string &bytes) {
  auto [seen, wanted] = random.pick(textComparisons);
  if (random.oneIn(2))
    std::swap(seen, wanted);
  const std::size_t position = seen.empty() ? bytes.size() : random.oneIn(2) ? bytes.find(seen) : bytes.rfind(seen);
  if (position != std::string::npos)
    bytes.replace(position, random.oneIn(4) ? 0 : seen.size(), wanted);
  else if (random.oneIn(2))
    bytes = wanted;
  else
    bytes.insert(random.below(bytes.size() + 1), wanted);
}

void ValueMutator::resize(const Domain &domain, std::string &bytes) {
  const std::size_t length = nearbyLength(domain, bytes.size());
  // To an encoder, a run of one letter is short however long it is.
  for (const bool varies = domain.kind == Kind::Bytes && random.oneIn(3); varies && bytes.size() < length;)
    bytes += random.pick(Letters);
  bytes.resize(length, bytes.empty() || random.oneIn(2) ? 'a' : bytes.back());
}

void ValueMutator::mutateBytes(const Domain &domain, std::string &bytes) {
  if (!textComparisons.empty() && random.oneIn(6))
    return followTextComparison(bytes);
  if (!comparisons.empty() && random.oneIn(3))
    return followComparison(bytes);
  const std::size_t position = random.below(bytes.size() + 1);
  const std::size_t span = 1 + random.below(random.oneIn(3) ? bytes.size() : 3);
  switch (random.below(13)) {
  case 0:
    bytes = makeBytes(domain);
    break;
  case 1:
    bytes.erase(position, random.oneIn(3) ? std::string::npos : span);
    break;
  case 2:
  case 3:
    // In many formats a mark means something only before a space.
    if (random.oneIn(4))
      bytes.insert(position, {random.pick(Punctuation), ' '});
    else
      bytes.insert(position, 1, makeCharacter(domain));
    break;
  case 4:
    bytes.insert(random.oneIn(3) ? bytes.size() : position, makeWord());
    break;
  case 5:
    for (std::size_t copies = random.oneIn(span < 8 ? 6 : 60) ? random.below(24) : 0, i = 0;
         i <= copies && bytes.size() < 4096; ++i)
      bytes.insert(copies == 0 ? random.below(bytes.size() + 1) : position, bytes.substr(position, span));
    break;
  case 6:
    resize(domain, bytes);
    break;
  case 7: {
    const std::string other = makeBytes(domain);
    bytes.insert(position, other, random.oneIn(2) ? 0 : random.below(other.size()), 1 + random.below(24));
    break;
  }
  case 8:
    if (position < bytes.size() && !comparisons.empty() && random.oneIn(2)) {
      const Comparison &comparison = random.pick(comparisons);
      const std::int64_t gap = minus(comparison.left, comparison.right);
      bytes[position] = static_cast<char>(random.oneIn(2) ? plus(bytes[position], gap) : minus(bytes[position], gap));
    } else if (position < bytes.size()) {
      bytes[position] = static_cast<char>(random.oneIn(2) ? bytes[position] + random.between(-2, 2)
                                                          : bytes[position] ^ (1U << random.below(8)));
    }
    break;
  case 9:
    bytes += makeCharacter(domain);
    break;
  case 12:
    if (position < bytes.size() && std::isalpha(static_cast<unsigned char>(bytes[position])) != 0)
      bytes[position] = static_cast<char>(bytes[position] ^ ('a' - 'A'));
    break;
  default:
    bytes.replace(position, 1, 1, makeCharacter(domain));
  }
}

std::size_t ValueMutator::nearbyLength(const Domain &domain, std::size_t length) {
  const auto current = static_cast<std::int64_t>(length);
  std::int64_t wanted = current + random.between(-2, 3);
  if (!comparisons.empty() && !random.oneIn(3)) {
    const Comparison &comparison = comparisonWith(current);
    const std::int64_t gap = minus(comparison.right, comparison.left);
    const std::int64_t closing = comparison.right == current ? minus(current, gap) : plus(current, gap);
    wanted = closing >= 0 && closing < domain.high ? closing + random.between(-1, 1) : wanted;
  }
  return std::clamp(wanted, domain.low, domain.high);
}

Value ValueMutator::makeLeaf(const Domain &domain) {
  if (domain.kind == Kind::Real)
    return realValue(makeReal());
  if (domain.kind != Kind::Text && domain.kind != Kind::Bytes)
    return integerValue(makeInteger(domain));
  Value value = bytesValue(makeBytes(domain));
  fitBytes(domain, value.bytes);
  return value;
}

void ValueMutator::mutateLeaf(const Domain &domain, Value &value) {
  if (domain.kind == Kind::Real) {
    value = realValue(mutateReal(realOf(value)));
  } else if (domain.kind == Kind::Text || domain.kind == Kind::Bytes) {
    mutateBytes(domain, value.bytes);
    fitBytes(domain, value.bytes);
  } else {
    value.integer = mutateInteger(domain, value.integer);
  }
}

} // namespace palm
