"""Activations, their derivatives times a gradient, and the elementwise steps of softmax's gradient and batch_norm."""
