"""From a model's reply to a test that passes honestly: splitting, rules, guards and repair rounds."""
