"""Runs a project's Python files and writes what they define, for python.go to read."""
