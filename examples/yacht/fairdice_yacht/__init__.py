"""Yacht for two: twelve rounds of five dice."""
