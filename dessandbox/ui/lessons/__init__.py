"""Lesson files, and the guide that walks through one."""
