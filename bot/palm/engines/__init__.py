"""Engines propose candidates, and judge none."""
