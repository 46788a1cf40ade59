"""Frames, actions, controls and Panel's fixes. It knows no tab."""
