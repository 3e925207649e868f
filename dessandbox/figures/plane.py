"""The plane that a map is drawn on, and pictures of values on its grid."""

import base64
import io
from collections.abc import Sequence
from typing import Any

import numpy as np
from contourpy import contour_generator
from PIL import Image
from scipy.ndimage import gaussian_filter

from dessandbox.arrays import Floats, Ints
from dessandbox.data.splitting import Split


class Plane:
    """Two features as they are, so that regions can be painted (`flat`). Otherwise a projection by PCA."""

    def __init__(self, parts: Split, side: int = 64) -> None:
        X = parts.X_train.to_numpy()
        self.flat, self.side = X.shape[1] == 2, side
        self.mean, self.basis, self.kept = np.zeros(X.shape[1]), np.eye(X.shape[1], 2), 1.0
        self.titles = [*map(str, parts.X_train.columns[:2]), ""][:2]
        if X.shape[1] > 2 and X.var(axis=0).any():
            from sklearn.decomposition import PCA

            pca = PCA(2, random_state=0).fit(X)
            self.mean, self.basis, self.kept = (
                pca.mean_,
                pca.components_.T,
                float(pca.explained_variance_ratio_.sum()),
            )
            self.titles = ["First principal component", "Second principal component"]
        points = self.project(np.vstack([X, parts.X_val, parts.X_test]))
        margin = 0.03 * np.maximum(np.ptp(points, axis=0), 0.1)
        self.low, self.high = points.min(axis=0) - margin, points.max(axis=0) + margin

    def project(self, X: Any) -> Floats:
        return (np.asarray(X) - self.mean) @ self.basis

    def share(self, points: Floats) -> Floats:
        """Where points lie in the frame, from 0 to 1 on each axis."""
        return (points - self.low) / (self.high - self.low)

    @property
    def ticks(self) -> Floats:
        """The cells' centres along each axis, shape (2, side)."""
        return self.low[:, None] + (self.high - self.low)[:, None] * (np.arange(self.side) + 0.5) / self.side

    @property
    def grid(self) -> Floats:
        """Every cell's centre, row by row from the bottom."""
        return np.column_stack([part.ravel() for part in np.meshgrid(*self.ticks)])

    def picture(self, cells: Ints, colours: Sequence[Sequence[int]], pixels: int = 320) -> str:
        """A PNG data URI in which a cell with value i has the RGBA `colours[i]`, with rounded edges."""
        cells = cells.reshape(self.side, self.side)[::-1]
        best, shades = (np.full((pixels, pixels), -1.0, dtype=np.float32), np.zeros((pixels, pixels), dtype=np.uint8))
        for value in np.unique(cells):
            smooth = gaussian_filter((cells == value).astype(np.float32), 0.6, mode="nearest")
            strength = np.asarray(Image.fromarray(smooth).resize((pixels, pixels), Image.Resampling.BILINEAR))
            shades[strength > best] = value
            best = np.maximum(best, strength)
        image = Image.fromarray(shades)
        image.putpalette([channel for shade in colours for channel in shade], "RGBA")
        content = io.BytesIO()
        image.save(content, "PNG", compress_level=3)
        return "data:image/png;base64," + base64.b64encode(content.getvalue()).decode()

    def boundary(self, cells: Ints) -> Floats:
        """The lines between different values, as points with a row of NaN after each line."""
        cells = cells.reshape(self.side, self.side)
        values, pieces = np.unique(cells), [np.empty((0, 2))]
        for value in values[1:]:
            # Mirrored about the edge's own value, so that a straight line stays straight up to the frame.
            padded = np.pad((cells == value).astype(float), 5, mode="reflect", reflect_type="odd")
            smooth = gaussian_filter(padded, 1.6)[5:-5, 5:-5]
            for line in contour_generator(self.ticks[0], self.ticks[1], smooth).lines(0.5):
                points = np.asarray(line)
                pieces += [points[:-1:5], points[-1:], np.full((1, 2), np.nan)]
        return np.vstack(pieces)
