"""Find the distance from each of 4,000 places to the nearest of 1,000 stations. Fused, it stores no distance matrix."""

from __future__ import annotations

import numpy as np
from _report import compare

EARTH_KM = 6371.0


def nearest(lat: np.ndarray, lon: np.ndarray, station_lat: np.ndarray, station_lon: np.ndarray) -> np.ndarray:
    lat, lon, station_lat, station_lon = map(np.radians, (lat[:, None], lon[:, None], station_lat, station_lon))
    across = np.cos(lat) * np.cos(station_lat) * np.sin((station_lon - lon) / 2) ** 2
    return np.min(2 * EARTH_KM * np.arcsin(np.sqrt(np.sin((station_lat - lat) / 2) ** 2 + across)), axis=1)


if __name__ == "__main__":
    rng = np.random.default_rng(0)
    lat, lon = rng.uniform(-60, 60, 5000), rng.uniform(-180, 180, 5000)
    distances = compare(nearest, lat[:4000], lon[:4000], lat[4000:], lon[4000:])
    print(f"the remotest place is {distances.max():.0f} km from a station")
