"""Train a small convolutional network on scikit-learn's 8 by 8 digits, with the engine's forward and backward ops.

There is no autograd: a layer keeps what its backward op needs, and the gradient is handed back from layer to layer.
"""

from __future__ import annotations

import numpy as np
from sklearn.datasets import load_digits

import engine
from engine import aten, nn

EPOCHS, BATCH, RATE, MOMENTUM = 8, 32, 0.05, 0.9
EVERY_GRADIENT = (True, True, True)


class Parameter:
    def __init__(self, value: np.ndarray) -> None:
        self.value = value.astype(np.float32)
        self.velocity = np.zeros_like(self.value)

    def descend(self, gradient: np.ndarray, rate: float) -> None:
        engine.add(gradient, self.velocity, alpha=MOMENTUM, out=self.velocity)
        engine.subtract_(self.value, self.velocity, alpha=rate)


class Block:
    """Apply a 3 by 3 convolution, batch normalisation, ReLU, and a maximum pool that halves the image."""

    def __init__(self, rng: np.random.Generator, channels: int, filters: int) -> None:
        self.weight = Parameter(rng.normal(0, (2 / (9 * channels)) ** 0.5, (filters, channels, 3, 3)))
        self.scale, self.shift = Parameter(np.ones(filters)), Parameter(np.zeros(filters))
        self.running = np.zeros(filters, np.float32), np.ones(filters, np.float32)

    def forward(self, x: np.ndarray, training: bool) -> np.ndarray:
        self.x, self.filtered = x, nn.conv2d(x, self.weight.value, padding=1)
        normalised, self.mean, self.invstd = aten.native_batch_norm(
            self.filtered, self.scale.value, self.shift.value, *self.running, training, 0.1, 1e-5
        )
        self.active = nn.relu(normalised, inplace=True)
        pooled, self.indices = nn.max_pool2d(self.active, 2, return_indices=True)
        return pooled

    def backward(self, gradient: np.ndarray, rate: float) -> np.ndarray:
        gradient = aten.max_pool2d_with_indices_backward(gradient, self.active, 2, 2, 0, 1, False, self.indices)
        gradient = aten.threshold_backward(gradient, self.active, 0)
        gradient, of_scale, of_shift = aten.native_batch_norm_backward(
            gradient, self.filtered, self.scale.value, None, None, self.mean, self.invstd, True, 1e-5, EVERY_GRADIENT
        )
        gradient, of_weight, _ = aten.convolution_backward(
            gradient, self.x, self.weight.value, None, 1, 1, 1, False, 0, 1, (True, True, False)
        )
        self.weight.descend(of_weight, rate)
        self.scale.descend(of_scale, rate)
        self.shift.descend(of_shift, rate)
        return gradient


class Classifier:
    """Apply a linear layer and log_softmax."""

    def __init__(self, rng: np.random.Generator, features: int, classes: int) -> None:
        self.weight = Parameter(rng.normal(0, features**-0.5, (classes, features)))
        self.bias = Parameter(np.zeros(classes))

    def forward(self, x: np.ndarray, training: bool) -> np.ndarray:
        self.shape, self.x = x.shape, x.reshape(len(x), -1)
        self.logs: np.ndarray = nn.log_softmax(nn.linear(self.x, self.weight.value, self.bias.value), 1)
        return self.logs

    def backward(self, gradient: np.ndarray, rate: float) -> np.ndarray:
        gradient = aten._log_softmax_backward_data(gradient, self.logs, 1)
        gradient, of_weight, of_bias = aten.linear_backward(self.x, gradient, self.weight.value, EVERY_GRADIENT)
        self.weight.descend(of_weight, rate)
        self.bias.descend(of_bias, rate)
        return gradient.reshape(self.shape)


Network = list[Block | Classifier]


def predict(network: Network, x: np.ndarray, training: bool) -> np.ndarray:
    for layer in network:
        x = layer.forward(x, training)
    return x


def step(network: Network, images: np.ndarray, labels: np.ndarray, rate: float) -> float:
    logs = predict(network, images, training=True)
    loss, total_weight = aten.nll_loss_forward(logs, labels, None, 1, -100)
    gradient = aten.nll_loss_backward(1.0, logs, labels, None, 1, -100, total_weight)
    for layer in reversed(network):
        gradient = layer.backward(gradient, rate)
    return float(loss)


def main(seed: int = 0) -> float:
    """Train on three quarters of the digits, and return the accuracy on the rest."""
    rng, digits = np.random.default_rng(seed), load_digits()
    images, labels = (digits.images[:, None] / 16).astype(np.float32), digits.target
    held_out, seen = np.split(rng.permutation(len(images)), [len(images) // 4])
    network: Network = [Block(rng, 1, 16), Block(rng, 16, 32), Classifier(rng, 32 * 2 * 2, 10)]
    for epoch in range(EPOCHS):
        batches = np.array_split(rng.permutation(seen), len(seen) // BATCH)
        losses = [step(network, images[batch], labels[batch], RATE * (1 - epoch / EPOCHS)) for batch in batches]
        print(f"epoch {epoch + 1}: loss {np.mean(losses):.4f}")
    accuracy = float(np.mean(predict(network, images[held_out], training=False).argmax(1) == labels[held_out]))
    print(f"accuracy on {len(held_out)} held-out digits: {accuracy:.1%}")
    return accuracy


if __name__ == "__main__":
    main()
