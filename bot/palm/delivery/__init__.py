"""What the user receives: test files, their build rules, the patch and the reports."""

from palm.delivery.clean_copy import build_project_alone
from palm.delivery.deliver import deliver
from palm.delivery.verify import try_on_merge, verify, where_it_fails

__all__ = ["build_project_alone", "deliver", "try_on_merge", "verify", "where_it_fails"]
