"""Polynomials that are too stiff and too loose for 20 noisy points, beside ridge, lasso and the Occam pick."""

import numpy as np
from matplotlib.figure import Figure

import induct

chance = np.random.default_rng(0)
x, new_x = np.linspace(-1, 1, 20), np.linspace(-1, 1, 400)
y, new_y = (4 * t**3 - 2 * t + chance.normal(0, 0.15, len(t)) for t in (x, new_x))

models = {
    "degree 1": induct.least_squares(x, y),
    "degree 3": induct.least_squares(x, y, degree=3),
    "degree 15": induct.least_squares(x, y, degree=15),
    "15, ridge": induct.least_squares(x, y, degree=15, ridge=0.01),
    "15, lasso": induct.least_squares(x, y, degree=15, lasso=0.05),
    "Occam": induct.fit(x, y, grammar="polynomial").best,
}
figure = Figure(figsize=(11, 4.2), layout="constrained")
fits, curve = figure.subplots(1, 2)
fits.scatter(x, y, color="black", s=14, zorder=3)
for name, model in models.items():
    seen, unseen = induct.error_of(model, x, y), induct.error_of(model, new_x, new_y)
    print(f"{name:<10} size {model.size:<3} error {seen:.2f} on its points, {unseen:.2f} on new ones")
    fits.plot(new_x, model(new_x), label=name, linewidth=1)
fits.set(ylim=(-2.5, 2.5), title="Fits")
fits.legend()

degrees = induct.error_by_degree(x, y, range(11))
print("cross-validation picks degree", degrees.best, "and Occam picks", models["Occam"])
degrees.plot("overfitting.png", axes=curve)
