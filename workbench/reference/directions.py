"""The principal direction p at every node (Liu et al., section 4.3)."""

import numpy as np
from scipy.spatial import KDTree

from workbench._arrays import Floats, unit
from workbench.reference.tube import Tube


def centred_directions(tube: Tube, points: Floats, radius: float) -> Floats:
    """The leading direction of the data within `radius`, found at the data and copied outward.

    Equation (12) takes moments about the node, so beside a line of data it points at the line and
    not along it. Here they are central moments, projected on the tangent plane first because
    Theorem 4.1 does not hold. Far nodes copy the nearest direction, where the paper draws at random.
    """
    nodes, first = np.unique(tube.nearest(points), return_index=True)
    sites, normals = points[first], tube.normals[nodes]  # one point for each cell that has any
    tree = KDTree(points)
    covariances = np.array(
        [np.cov(points[tree.query_ball_point(site, radius)].T, bias=True) for site in sites]
    )
    tangent = np.eye(3) - normals[:, :, None] * normals[:, None]
    spreads, axes = np.linalg.eigh(tangent @ covariances @ tangent)
    directions = axes[..., -1] * (spreads[:, -1:] > 0)  # a lone point has no direction
    copied: Floats = directions[KDTree(sites).query(tube.feet)[1]]
    return copied


def printed_directions(tube: Tube, points: Floats, radius: float) -> Floats:
    """Equation (12) to the letter, with a random direction at each node that has no data in range."""
    tree, nodes = KDTree(points), tube.nodes
    directions = unit(np.random.default_rng(0).normal(size=nodes.shape))
    near = tree.query(nodes, distance_upper_bound=radius)[0] < radius
    offsets = (points[tree.query_ball_point(node, radius)] - node for node in nodes[near])
    directions[near] = np.linalg.eigh(np.reshape([y.T @ y for y in offsets], (-1, 3, 3)))[1][..., -1]
    return directions
