"""Sealed rounds, in the format that Short Hill Labs, LLC specifies for Tabled (manifests 7 and 8)."""
