#pragma once

#include "focxt/Context.h"

#include <deque>

namespace palm::focxt {

/// A unit's declarations and macros as pieces, and which of them names which. Each is read once, when first needed.
class Catalogue {
public:
  Catalogue(const ParsedUnit &unit, const Directives &directives);

  unsigned add(const clang::NamedDecl &declaration);

  /// Breadth first, so nearer pieces come before further ones. Factories follow what the function names itself.
  std::vector<RankedPiece> rankFor(const clang::FunctionDecl &function);

  std::vector<Piece> takePieces() { return std::move(pieces_); }

private:
  struct Links {
    /// Null for a macro.
    const clang::NamedDecl *declaration;
    std::optional<std::vector<unsigned>> uses = std::nullopt;
    /// The ranking that last took it.
    unsigned ranking = 0;
  };

  unsigned add(const MacroUse &use);
  const clang::NamedDecl *shownAs(const clang::NamedDecl &used) const;
  const std::vector<unsigned> &usesOf(unsigned piece);
  void noteSupplier(const clang::Decl &declaration);
  std::vector<const clang::NamedDecl *> suppliersFor(const clang::FunctionDecl &function) const;

  const ParsedUnit &unit_;
  const Directives &directives_;
  std::vector<Piece> pieces_;
  std::deque<Links> links_;
  llvm::DenseMap<const void *, unsigned> indices_;
  llvm::DenseMap<const clang::NamedDecl *, const clang::NamedDecl *> shown_;
  /// For each class, the best ways to get one or be rid of it: functions, and subclasses of an abstract class.
  llvm::DenseMap<const clang::RecordDecl *, std::vector<std::pair<unsigned, const clang::NamedDecl *>>> suppliers_;
  unsigned rankings_ = 0;
};

std::string namespaceOf(const clang::Decl &declaration);

} // namespace palm::focxt
