"""Errors, progress, threads, files and kernels: what every other folder needs."""
