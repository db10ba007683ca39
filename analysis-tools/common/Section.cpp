#include "common/Section.h"

namespace palm {

SectionFactories &registeredSections() {
  static SectionFactories sections;
  return sections;
}

} // namespace palm
