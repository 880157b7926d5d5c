"""Reads dice as people say them: python dice_in_words.py"""

from fairdice_protocol.tabletop.notation.wording import understand

dice = understand("d20 + 5 with advantage, stealth")
print(dice.expression)  # 2d20kh1+5
print(dice.label)  # stealth
print(*dice.meanings())  # 2d20: keep the highest 1
