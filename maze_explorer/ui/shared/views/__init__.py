"""The parts that several tabs draw."""
