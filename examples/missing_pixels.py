"""Fills the holes in a patterned image, by inducing each pixel from its position and its neighbours."""

import numpy as np
from matplotlib.figure import Figure

import induct

PIXELS = """
start: value
?value: sum | "(" sum ")" "%" number   -> mod
?sum: product | sum "+" product        -> add
    | sum "-" product                  -> sub
?product: atom | product "*" atom      -> mul
?atom: "row" | "column" | "left" | "above" | number | "(" sum ")"
number: /[1-5]/ -> constant
%ignore " "
"""

image = np.ones((48, 48), int)
for row, column in np.ndindex(47, 47):
    image[row + 1, column + 1] = (image[row + 1, column] + image[row, column + 1] + (row + 1) % 3) % 3

damaged = np.where(np.random.default_rng(0).random(image.shape) < 0.3, -1, image)
damaged[20:34, 14:36] = -1
damaged[0], damaged[:, 0] = image[0], image[:, 0]


def inputs(picture, row, column):
    return row, column, picture[row, column - 1], picture[row - 1, column]


inner = [(row + 1, column + 1) for row, column in np.ndindex(47, 47)]
known = [
    (inputs(damaged, *at), damaged[at]) for at in inner if -1 not in (*inputs(damaged, *at), damaged[at])
]
pixel = induct.search(known, PIXELS).best
mended = damaged.copy()
for at in inner:
    if mended[at] < 0:
        mended[at] = pixel(*inputs(mended, *at))
print("pixel =", pixel)
print(f"{(damaged < 0).sum()} pixels were missing, and {(mended != image).sum()} are now wrong")

figure = Figure(figsize=(8, 4.2), layout="constrained")
for axes, title, picture in zip(figure.subplots(1, 2), ("Damaged", "Mended"), (damaged, mended), strict=True):
    axes.imshow(np.ma.masked_less(picture, 0))
    axes.set(title=title, xticks=[], yticks=[])
figure.savefig("missing_pixels.png", dpi=90)
