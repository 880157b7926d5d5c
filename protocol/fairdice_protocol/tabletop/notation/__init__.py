"""Dice expressions such as `4d6kh3+2`: the core of the language of tilttek/dice."""
