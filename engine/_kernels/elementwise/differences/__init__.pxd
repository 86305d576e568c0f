"""Elementwise steps of numerical derivatives and integrals."""
