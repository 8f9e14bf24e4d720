"""Reads scikit-learn's 8x8 images of digits with ten short formulas."""

from sklearn.datasets import load_digits

import induct

images, digits = load_digits(return_X_y=True, as_frame=True)
train, _, test = induct.split(images, digits, validation=0, test=0.25)
result = induct.classify(*train, loss="cross_entropy", seconds=60)
print(str(result).partition("\n\n")[0])
print(f"right on {1 - induct.error_of(result, *test):.0%} of {len(test.y)} unseen images")
