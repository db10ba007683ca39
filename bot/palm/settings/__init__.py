"""Every setting, parsed once: from flags, then variables or action inputs, then `.github/palm.yml`."""

from palm.settings.loading import SETTINGS_FILE, load_settings
from palm.settings.schema import Settings

__all__ = ["SETTINGS_FILE", "Settings", "load_settings"]
