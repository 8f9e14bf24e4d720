"""The optimiser: banks of values, and one module for each way of searching them."""
