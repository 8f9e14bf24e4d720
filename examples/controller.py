"""Balances a pole on a cart, with no examples: the only teacher is how long the pole stays up."""

import numpy as np

import induct

STEPS, STEP = 200, 0.04


def reward(push, seed=0):
    """The share of eight seconds for which the pole is up and the cart on its track, from each of 20 starts."""
    place, speed, angle, spin = np.random.default_rng(seed).uniform(-0.15, 0.15, (4, 20))
    is_up, total = np.ones(20, bool), 0
    for _ in range(STEPS):
        force = np.clip(10 * push(place, speed, angle, spin), -10, 10)
        speed, spin = speed + STEP * force, spin + STEP * (15 * np.sin(angle) - 1.5 * force * np.cos(angle))
        place, angle = place + STEP * speed, angle + STEP * spin
        is_up &= (abs(angle) < 0.4) & (abs(place) < 2)
        total += is_up.mean()
        if not is_up.any():
            break
    return total / STEPS


result = induct.maximise(reward, ["place", "speed", "angle", "spin"], enough=1, seconds=60)
print("push =", result.best)
print(f"up for {result.reward:.0%} of the time; from new starts, {reward(result.best, seed=1):.0%}")
