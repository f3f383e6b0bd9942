"""The track ids that are published."""

import numpy as np

_MOST_REMEMBERED = 512


class PublicIds:
    """A mark that is lost and named again has the id that it had."""

    def __init__(self) -> None:
        self._of_tracks: dict[int, int] = {}
        self._of_marks: dict[str, int] = {}
        self._last = 0

    def of(self, track_id: int) -> int:
        if track_id not in self._of_tracks:
            self._last += 1
            self._of_tracks[track_id] = self._last
        return self._of_tracks[track_id]

    def give(self, track_id: int, mark_id: str) -> None:
        if mark_id not in self._of_marks:
            if self.of(track_id) in self._of_marks.values():  # It has slipped off another mark, which keeps the id.
                del self._of_tracks[track_id]
            self._of_marks[mark_id] = self.of(track_id)
            if len(self._of_marks) > _MOST_REMEMBERED:
                del self._of_marks[next(iter(self._of_marks))]
        own_id = self._of_marks[mark_id]
        if self._of_tracks.get(track_id) != own_id:
            self._of_tracks = {key: each for key, each in self._of_tracks.items() if each != own_id}
            self._of_tracks[track_id] = own_id

    def keep(self, track_ids: np.ndarray) -> None:
        alive = set(track_ids.tolist())
        self._of_tracks = {key: each for key, each in self._of_tracks.items() if key in alive}
