"""Ops that users register."""
