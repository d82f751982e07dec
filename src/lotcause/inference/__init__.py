"""Like batches, the Bayesian network over them, and its scoring. Tables in, values out."""
