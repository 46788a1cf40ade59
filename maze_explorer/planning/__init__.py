"""Subgoal planning: walk one fixed maze through ordered subgoals."""
