"""Pools of fitted classifiers: recipes, outputs and diversity."""
