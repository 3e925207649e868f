"""Scoring methods: on one split, by cross-validation, and in whole studies."""
