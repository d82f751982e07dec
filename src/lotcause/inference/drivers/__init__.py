"""What separates bad batches from good: regions, lots and tools, and the excursions that recur."""
