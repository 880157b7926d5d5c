"""The computer opponent: an ordinary bot client, in a process that is given no key and no seed."""
