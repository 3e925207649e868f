"""Lesson files, their rules, and the guide that walks through one."""
