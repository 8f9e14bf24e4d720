"""Strategies for a target that names classes: rules of thresholds, and scores under softmax."""
