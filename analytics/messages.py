"""What an analysis has to tell its user, in a form that can be translated."""

from typing import Any

from analytics.language import Text


class Notice:
    """Something that the reader of a result must know. `code` says which kind of thing."""

    def __init__(self, code: str, template: str, /, **params: Any) -> None:
        self.code, self.params, self.text = code, params, Text(template, **params)

    @property
    def message(self) -> str:
        return str(self.text)

    def __repr__(self) -> str:
        return f"Notice({self.code!r}, {self.message!r})"


class InputError(ValueError):
    """A fault that the user can mend. `option` is the keyword, and so the form field, at fault."""

    def __init__(self, template: str, /, *, option: str | None = None, **params: Any) -> None:
        super().__init__(template)
        self.option, self.params, self.text = option, params, Text(template, **params)

    def __str__(self) -> str:
        return str(self.text)
