"""What every kind of log shares: the envelope of an event, digests, receipts and the record."""
