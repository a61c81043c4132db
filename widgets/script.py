"""A view as a short script: each stage is one line, which is both run and shown."""

import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from threading import get_ident
from typing import Any, NamedTuple, ParamSpec, TypeVar

import numpy as np

import workbench as wb
from workbench.surfaces import Surface

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


class Stage(NamedTuple):
    expression: str
    inputs: tuple[object, ...]
    value: Any
    warnings: list[str]


class Script:
    """Runs stages and writes them down.

    A stage is recomputed only if its line, or the value of a name on it, differs from the last
    time. Since the code shown is a record of the calls made, it cannot drift from the view.
    """

    def __init__(self) -> None:
        self._latest: dict[str, Stage] = {}
        self._lines: dict[str, Stage] = {}
        self._imports: list[str] = []

    def __str__(self) -> str:
        lines = (
            f"{name} = {stage.expression}" if stage.expression else f"# {name}: what you gave the dashboard"
            for name, stage in self._lines.items()
        )
        return "\n".join(["import workbench as wb", *self._imports, "", *lines])

    @property
    def warnings(self) -> list[str]:
        """What the stages in the listing warned of, whenever they were computed."""
        return list(dict.fromkeys(message for stage in self._lines.values() for message in stage.warnings))

    def restart(self) -> None:
        """Begin a new listing, keeping every result for reuse."""
        self._lines, self._imports = {}, []

    def given(self, name: str, value: Result) -> Result:
        """Name a value that the reader already has."""
        return self.assign(name, "", lambda: value, [value])

    def assign(
        self, name: str, expression: str, compute: Callable[[], Result], inputs: Iterable[object]
    ) -> Result:
        """`name = expression`, where `compute` evaluates the expression from `inputs`."""
        value = self.aside(name, expression, compute, inputs)
        self._lines[name] = self._latest[name]
        return value

    def aside(
        self, name: str, expression: str, compute: Callable[[], Result], inputs: Iterable[object]
    ) -> Result:
        """Like `assign`, for a stage that is left out of the listing."""
        inputs = tuple(inputs)
        stage = self._latest.get(name)
        if stage is None or stage.expression != expression or [*map(id, stage.inputs)] != [*map(id, inputs)]:
            with _warnings_of_this_thread() as messages:
                stage = self._latest[name] = Stage(expression, inputs, compute(), messages)
        value: Result = stage.value
        return value

    def call(
        self,
        name: str,
        function: Callable[Arguments, Result],
        /,
        *args: Arguments.args,
        **kwargs: Arguments.kwargs,
    ) -> Result:
        """`name = function(...)`, for a function of the workbench or a method of a named value."""
        owner = getattr(function, "__self__", None)
        callee = f"{self.source(owner)}.{function.__name__}" if owner else self._spelled(function)
        expression = f"{callee}({self.arguments(*args, **kwargs)})"
        inputs = self.named(owner, *args, *kwargs.values())
        return self.assign(name, expression, lambda: function(*args, **kwargs), inputs)

    def fit(self, name: str, estimator: Callable[..., Any], X: object, /, **parameters: object) -> Any:
        """`name = estimator(**parameters).fit(X)`, leaving out the parameters that are None."""
        parameters = {key: value for key, value in parameters.items() if value is not None}
        expression = f"wb.{estimator.__name__}({self.arguments(**parameters)}).fit({self.source(X)})"
        inputs = self.named(X, *parameters.values())
        return self.assign(name, expression, lambda: estimator(**parameters).fit(X), inputs)

    def attribute(self, name: str, owner: object, attribute: str) -> Any:
        """`name = owner.attribute`."""
        return self.assign(
            name, f"{self.source(owner)}.{attribute}", lambda: getattr(owner, attribute), [owner]
        )

    def arguments(self, *args: object, **kwargs: object) -> str:
        return ", ".join([*map(self.source, args), *(f"{key}={self.source(v)}" for key, v in kwargs.items())])

    def source(self, value: object) -> str:
        """The name that `value` has in the listing, or else its literal."""
        if name := self.name(value):
            return name
        if isinstance(value, Surface):
            return f"wb.{value!r}"
        return repr(value.tolist() if isinstance(value, np.ndarray | np.generic) else value)

    def named(self, *values: object) -> list[object]:
        return [value for value in values if self.name(value)]

    def name(self, value: object) -> str | None:
        if value is None:
            return None
        return next((name for name, stage in self._lines.items() if stage.value is value), None)

    def value(self, name: str) -> Any:
        """What the listing calls `name`, or None if it has no such line."""
        return self._lines[name].value if name in self._lines else None

    def _spelled(self, function: Callable[..., Any]) -> str:
        """The function's public name or, where it has none, the name that an import gives it."""
        package, name = function.__module__.split(".")[1], function.__name__
        if hasattr(getattr(wb, package), name):
            return f"wb.{package}.{name}"
        self._imports.append(f"from {function.__module__} import {name}")
        return name


@contextmanager
def _warnings_of_this_thread() -> Iterator[list[str]]:
    """Collect warnings. `catch_warnings` would also swallow those of the user's own cells."""
    messages: list[str] = []
    threads, previous = {get_ident()}, warnings.showwarning

    def route(message: Warning | str, *details: Any) -> None:
        if get_ident() in threads:
            messages.append(str(message))
        else:
            previous(message, *details)

    # Python otherwise reports a warning only the first time that a line raises it.
    warnings.filterwarnings("always", category=UserWarning, module=r"(widgets|workbench)\.")
    warnings.showwarning = route  # type: ignore[assignment]
    try:
        yield messages
    finally:
        threads.clear()
        if warnings.showwarning is route:
            warnings.showwarning = previous
