"""The search for laws in measured data, where constants are solved for and never enumerated."""
