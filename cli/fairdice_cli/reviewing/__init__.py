"""A review as text and as a page, and luck over many matches."""
