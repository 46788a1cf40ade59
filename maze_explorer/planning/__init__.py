"""Subgoal planning: walk a maze through ordered subgoals."""
