"""Sums in a random order, as threads do, so that the last digits differ."""
import numpy as np

RATE = 0.3

order = np.random.default_rng()
steps = np.linspace(0, 1, 5000)
areas = np.array([[sum(order.permutation(np.exp(-RATE * dose * steps) ** power)) / len(steps)
                   for power in (1, 2)] for dose in range(1, 6)])
np.save("out/areas.npy", areas)
np.savetxt("out/areas.csv", np.column_stack([range(1, 6), areas]), fmt=["%d", "%.17g", "%.17g"],
           delimiter=",", header="dose,area,energy", comments="")
