"""A report in each of its forms: JSON, the comment, an HTML page, Cobertura XML and a terminal table."""

from palm.delivery.report.store import read_report, write_reports
from palm.delivery.report.terminal import print_summary

__all__ = ["print_summary", "read_report", "write_reports"]
