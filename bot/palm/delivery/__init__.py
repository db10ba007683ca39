"""What the user receives: test files, their build rules, the patch and the reports."""

from palm.delivery.deliver import deliver
from palm.delivery.verify import verify

__all__ = ["deliver", "verify"]
