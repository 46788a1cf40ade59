"""From a walk to its verdict."""
