"""Play, pause and a scrubber for the steps of a fit."""

from threading import Timer

import ipywidgets as ipw

FRAME_SECONDS = 0.1
MAX_FRAMES = 60  # a longer history is played several steps at a time


class Player(ipw.HBox):
    """Moves on only after a frame has been made, so a slow scene never builds up a backlog."""

    def __init__(self) -> None:
        self.play = ipw.ToggleButton(description="Play", layout={"width": "64px"})
        self.step = ipw.IntSlider(0, 0, 1, description="Step", style={"description_width": "initial"})
        self._stage = ipw.Label().add_class("wb-hint")
        self._stages: list[str] = []
        self._timer: Timer | None = None
        super().__init__([self.play, self.step, self._stage])
        self.add_class("wb-player")
        self.play.observe(self._toggle, "value")

    def load(self, stages: list[str]) -> None:
        """Stop at the last of a new history's steps, given the stage of each."""
        self._stages, steps = stages, len(stages)
        self.play.value = False
        self.play.disabled = self.step.disabled = steps < 2
        self.step.max = max(steps - 1, 0)  # sent first, or the browser holds the handle at the old end
        self.step.value = self.step.max

    def frame_made(self) -> None:
        self._stage.value = self._stages[self.step.value] if self._stages else ""
        if self._timer:
            self._timer.cancel()
        if self.step.value == self.step.max:
            self.play.value = False
        elif self.play.value:
            self._timer = Timer(FRAME_SECONDS, self._advance)
            self._timer.start()

    def _toggle(self, _: object) -> None:
        self.play.description = "Pause" if self.play.value else "Play"
        if self.play.value and self.step.value == self.step.max:
            self.step.value = 0
        else:
            self._advance()

    def _advance(self) -> None:
        if self.play.value:
            self.step.value += self.step.max // MAX_FRAMES + 1
