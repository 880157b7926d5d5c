"""The bytes behind the dice: seals, rolls and proofs under each scheme."""
