"""What `verify` says in English, beyond the findings that it shares with the pages.

A key that ends in `:one` is used when the count is 1.
"""

SENTENCES = {
    "thousands": ",",
    # Headlines.
    "verified": "Verified. Every roll checked: {count} rolls.",
    "verified:one": "Verified. Every roll checked: 1 roll.",
    "verified_no_rolls": "Verified. The seal holds, and no dice were rolled.",
    "verified_no_game": "Verified. The table closed before any game was sealed.",
    "invalid": "INVALID ({code}).",
    "incomplete": "Incomplete ({code}). Nothing false was found, but not everything could be checked.",
    "unreadable": "Could not check ({code}). This says nothing about the dice.",
    # The file or the flags.
    "bad_arguments": "{detail}",
    "seal_code_given": "That is the short seal code. --expected-commitment needs the whole seal: 64 hex digits.",
    "bad_hex_flag": "{flag} needs 64 hex digits.",
    "proof_unsigned": "A proof carries no signature, so --house-key cannot apply. Check the table's record instead.",
    "no_file": "There is no file {path}.",
    "folder": "{path} is a folder. To check all that is in it, use: fairdice audit",
    "cannot_open": "{path} cannot be opened: {detail}.",
    "not_keys": "{path} is not a copy of a house's /keys.",
    "own_witness": "A file cannot be its own witness.",
    "is_witness": "{path} is a witness. Give it with --witness, beside a proof or a record.",
    "not_a_record": "{path} is not a table's record.",
    "bad_witness": "{path} cannot be used as a witness: {detail}.",
    "other_table": "{path} belongs to another table, or to an earlier part of this one.",
    # Where a log fails.
    "key_may_be_older": "Its key is {key}. If the house has replaced that since, give --house-key a copy of its /keys.",
    "accusation": "Its holder's client stopped with '{code}'. Only that client's witness can show it: use --witness.",
    "at_event": "This is at event {event}.",
    "detail": "Detail: {detail}",
    "house_signed": "A signature by the key {key} covers the faulty event.",
    "house_did_not_sign": "No signature covers the fault, so whoever held the file could have made it.",
    # What was checked.
    "seal": "Seal {code} ({seal})",
    "table": "Table {table}: {left} and {right}",
    "game": "Game {game}: seal {code}, {count} rolls. {ending}",
    "game:one": "Game {game}: seal {code}, 1 roll. {ending}",
    "score": "Score: {first} {left}, {second} {right}",
    "anchors": "Held against:",
    "log_follows_rules": "Every event obeys the table's rules, and the house signed the whole log.",
    "plays_are_legal": "Every play and cube action is legal, and the score follows from them.",
    "anchor_none": "Nothing outside the file.",
    "anchor_seal": "The seal that you saw earlier.",
    "anchor_house_key": "The house key that you gave.",
    "anchor_witness": "What seat {seat} saw and sent ({path}).",
    "anchor_record": "The receipts in {path}, taken to be the other seat's copy.",
    "unproved_seal_time": "That the seal came before the game. Give the seal you saw with --expected-commitment.",
    "unproved_contribution": "That the seats' secrets are those that they sent. Give your witness with --witness.",
    "unproved_key": "That the key {key} is the house's. Give the key that you trust with --house-key.",
    "unproved_assertion": "That the seats saw and sent what the house asserts. Give your witness with --witness.",
    "unproved_same_log": "That both seats were shown this same log. Give the other seat's record with --witness.",
    "unproved_before_takeover": "That the first {count} events are what the seat saw: its witness begins after them.",
}
