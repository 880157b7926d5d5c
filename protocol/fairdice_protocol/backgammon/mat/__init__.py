"""Match files in the Jellyfish .mat format, which every analysis program reads."""
