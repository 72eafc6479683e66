"""Errors, threads, progress, safe writes and the kernel decorator."""
