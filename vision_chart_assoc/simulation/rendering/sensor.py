"""What a real camera does to a picture: blur, colour cast, noise, sharpening and compression."""

from dataclasses import dataclass

import cv2
import numpy as np

from vision_chart_assoc.simulation.random_generator import RandomGenerator
from vision_chart_assoc.simulation.rendering.noise import any_noise, noise
from vision_chart_assoc.simulation.rendering.weather import Weather


@dataclass(frozen=True)
class Sensor:
    blur_px: tuple[float, float]
    gains: np.ndarray
    saturation: float
    noise: float
    sharpening: float
    jpeg_quality: int | None

    def expose(self, rng: RandomGenerator, picture: np.ndarray, weather: Weather) -> np.ndarray:
        """Float RGB to 8-bit BGR."""
        if weather.lens_drops:
            grain = 2 + 5 * weather.lens_drops
            drops = noise(picture.shape, 1.4, (grain, grain), weather.origin)
            wet = np.clip((drops - 1.5 + weather.lens_drops) * 2, 0, 0.8)
            picture = cv2.blendLinear(picture, cv2.blur(picture, (13, 17)) * np.float32(1.06), 1 - wet, wet)
        blur_x, blur_y = self.blur_px
        picture = cv2.GaussianBlur(picture, (0, 0), blur_x, sigmaY=blur_y)
        picture += cv2.merge([any_noise(rng, picture.shape, 0.0, (1, 1)) * np.float32(self.noise)] * 3)
        if self.sharpening:
            soft = cv2.GaussianBlur(picture, (0, 0), 1.1)
            picture = cv2.addWeighted(picture, 1 + self.sharpening, soft, -self.sharpening, 0)
        mix = self.gains[:, None] * (np.eye(3) * self.saturation + (1 - self.saturation) / 3)
        image = cv2.convertScaleAbs(np.maximum(cv2.transform(picture, mix[::-1] * 255), 0))
        if self.jpeg_quality is None:
            return image
        _, encoded = cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, self.jpeg_quality])
        return np.asarray(cv2.imdecode(encoded, cv2.IMREAD_COLOR))


def random_sensor(rng: RandomGenerator) -> Sensor:
    blur = rng.log_uniform(0.2, 0.6) if rng.bernoulli(0.8) else rng.uniform(0.6, 1.2)
    return Sensor(
        blur_px=(blur * rng.log_uniform(0.8, 1.4), blur),
        gains=rng.vary((1, 1, 1), 0.3 if rng.bernoulli(0.12) else 0.04, 0.18),
        saturation=rng.uniform(0.5, 1.3) if rng.bernoulli(0.93) else 0.0,
        noise=rng.log_uniform(0.001, 0.018),
        sharpening=rng.log_uniform(0.2, 1.5) if rng.bernoulli(0.55) else 0.0,
        jpeg_quality=rng.randint(45, 97) if rng.bernoulli(0.6) else None,
    )
