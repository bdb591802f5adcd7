"""The part of clair.core that projects can import."""
