"""Forensic log mining. docs/logs.md defines each step."""
