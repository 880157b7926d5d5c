"""Dice expressions such as `4d6kh3+2`: the language of tilttek/dice, and the wording that people use for it."""
