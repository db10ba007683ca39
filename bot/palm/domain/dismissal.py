"""What a maintainer has asked not to see again."""

from palm.domain.finding import Finding
from palm.domain.value import Value


def finding_name(finding: Finding) -> str:
    """Holds no line or input, so that it stays the same from push to push."""
    return f"{finding.kind}:{finding.function}"


class Dismissals(Value):
    """Each name is a test (`Suite.Name`), a function, or a finding (`kind:function`)."""

    names: tuple[str, ...] = ()

    def has_function(self, name: str) -> bool:
        return name in self.names

    def has_test(self, *names: str) -> bool:
        return any(name in self.names for name in names)

    def has_finding(self, finding: Finding) -> bool:
        return finding_name(finding) in self.names or self.has_function(finding.function)
