"""Starting level sets φ and ρ: round all the data, or through two given ends (Liu et al., section 5)."""

import numpy as np
from scipy.linalg import null_space

from workbench._arrays import Floats, norms
from workbench.reference.tube import Tube

# How far outside the data a closed start lies, in units of the surface's size, if there is room.
CLEARANCE = 0.15
# Enough trial centres for the enclosing ball that they are about 0.1 apart on a unit sphere.
CENTRES = 1500
# Turns in radians about the chord between the ends: from the data to the start, and from there to
# ρ = 0. The second is the paper's ε, and keeps the fixed half of φ = 0 clear of the moving nodes.
START_TURN, LIMIT_TURN = 0.25, 0.6
# Noise sends the points next to an end in every direction from the chord, so no circle holds them
# all. Those within this share of the farthest point's distance from the chord have no say.
NEAR_CHORD = 0.25


def enclosing_start(tube: Tube, points: Floats) -> tuple[Floats, Floats]:
    """The smallest ball, centred on the surface, that holds the data with room to spare. ρ is −1."""
    feet = tube.feet
    centres = feet[:: 1 + len(feet) // CENTRES]
    cover = feet[np.unique(tube.nearest(points))]  # at most one point to a cell
    reaches = np.array([norms(cover - centre).max() for centre in centres])
    from_centre = norms(feet - centres[reaches.argmin()])
    room = from_centre.max() - reaches.min()
    phi = _as_distance(tube, from_centre - reaches.min() - min(CLEARANCE, room / 2))
    return phi, np.full_like(phi, -1)


def open_start(tube: Tube, points: Floats, ends: Floats) -> tuple[Floats, Floats]:
    """Two planes through the ends, such that the arc φ = 0, ρ < 0 lies just beyond the data.

    The paper's spheres through the ends cut a spherical surface in the same circles as planes do.
    The first plane is turned about the chord, away from the shortest arc, until it clears the data.
    """
    feet, middle = tube.feet, ends.mean(axis=0)
    # Positions across the chord are complex numbers, whose argument is the paper's θ.
    across = null_space(ends[1:] - ends[0]) @ [1, 1j]
    across *= np.exp(-1j * np.angle((points - middle).sum(axis=0) @ across))  # θ = 0 amid the data
    shortest_arc = feet[norms(feet - middle).argmin()] - middle
    if (shortest_arc @ across).imag > 0:
        across = across.conj()
    offsets = (points - middle) @ across
    outermost = np.angle(offsets[np.abs(offsets) > NEAR_CHORD * np.abs(offsets).max()]).max(initial=0)
    theta = min(outermost + START_TURN, np.pi / 2 - LIMIT_TURN)
    phi, rho = (((feet - middle) @ across * np.exp(-1j * turn)).imag for turn in (theta, theta + LIMIT_TURN))
    # Where φ is held fixed it measures from the ends. Otherwise the rest of the circle, far from the
    # data, would stay in the narrow band and force a tiny time step.
    from_ends = np.minimum(norms(feet - ends[0]), norms(feet - ends[1]))
    return np.where(rho < 0, _as_distance(tube, phi), np.sign(phi) * from_ends), rho


def _as_distance(tube: Tube, level: Floats) -> Floats:
    """The same zero set with slope 1, which is near enough to a distance for reinitialisation."""
    return level / np.maximum(norms(tube.gradient(level)), tube.dx)
