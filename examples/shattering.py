"""Rectangles can label four points in every way, but not five."""

import induct

diamond = [(0, 2), (2, 0), (4, 2), (2, 4)]
four = induct.shatters("intervals", diamond)
print(four)
print("left and right alone:", four.programs[True, False, True, False])
print(induct.shatters("intervals", [*diamond, (2, 2)]))
print(induct.capacity("intervals", inputs=2))
