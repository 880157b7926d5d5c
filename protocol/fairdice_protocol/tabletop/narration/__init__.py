"""The narrator tells the story and decides no number: what it is told beforehand, and how it is corrected."""
