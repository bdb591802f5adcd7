"""The classes that define a Trouve."""
