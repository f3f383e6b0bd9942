"""The algebra of Gaussians that the filters share. Leading axes are a batch."""

import numpy as np


def transpose(matrices: np.ndarray) -> np.ndarray:
    return matrices.swapaxes(-1, -2)


def apply(matrices: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    return (matrices @ vectors[..., None])[..., 0]


def diagonal(matrices: np.ndarray) -> np.ndarray:
    """A view that can be written to."""
    return np.einsum("...ii->...i", matrices)


def mahalanobis2(difference: np.ndarray, information: np.ndarray) -> np.ndarray:
    return (apply(information, difference) * difference).sum(axis=-1)


def update(
    mean: np.ndarray, covariance: np.ndarray, innovation: np.ndarray, jacobian: np.ndarray, noise: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The Kalman update: the new mean and covariance, and the innovation's log-likelihood up to a constant."""
    # S = H P H' + R
    cross = covariance @ transpose(jacobian)
    innovation_covariance = jacobian @ cross + noise
    information = np.linalg.inv(innovation_covariance)
    # K = P H' inv(S)
    gain = cross @ information
    # x = x + K y;  P = P - K H P
    mean = mean + apply(gain, innovation)
    covariance = covariance - gain @ transpose(cross)
    log_likelihood = -(mahalanobis2(innovation, information) + np.linalg.slogdet(innovation_covariance)[1]) / 2
    return mean, (covariance + transpose(covariance)) / 2, log_likelihood


def merge(weights: np.ndarray, mean: np.ndarray, covariance: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Moment matching. Each row of `weights` sums to 1, and makes one Gaussian out of those given."""
    merged = weights @ mean
    # P = sum of w (P + d d'), where d is a part's distance from the merged mean
    apart = mean[..., None, :, :] - merged[..., None, :]
    between = transpose(apart * weights[..., None]) @ apart
    within = weights @ covariance.reshape(*mean.shape[:-1], mean.shape[-1] ** 2)
    return merged, within.reshape(between.shape) + between


def log_sum_exp(values: np.ndarray, axis: int = -1) -> np.ndarray:
    return np.logaddexp.reduce(values, axis=axis)


def normalise(log_weights: np.ndarray) -> np.ndarray:
    """To probabilities, along the last axis."""
    weights = np.exp(log_weights - log_weights.max(axis=-1, keepdims=True))
    return weights / weights.sum(axis=-1, keepdims=True)
