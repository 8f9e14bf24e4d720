"""Bottom-up enumeration with observational equivalence, and local search from its programs."""
