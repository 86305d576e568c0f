"""The terms of the elementwise losses, and their derivatives times a gradient."""
