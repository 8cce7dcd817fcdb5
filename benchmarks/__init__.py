"""Not a namespace, since some releases of scikit-survival install a package of this name."""
