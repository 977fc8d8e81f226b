"""The base of every group of settings in params.yaml."""

from typing import Self

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator

from bakeoff.components.errors import UserError, unknown


class Settings(BaseModel):
    """Typed and immutable. An unknown key is an error that names the nearest right one."""

    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, raw: object) -> object:
        for key in raw if isinstance(raw, dict) else ():
            if key not in cls.model_fields:
                raise ValueError(unknown("setting", str(key), cls.model_fields))
        return raw

    @classmethod
    def parse(cls, raw: object, *where: str) -> Self:
        """Check `raw`, which stands under the keys `where` in params.yaml."""
        return cls._checked(raw, "params.yaml, ", where)

    @classmethod
    def given(cls, options: object) -> Self:
        """Check the options of a query."""
        return cls._checked(options, "", ())

    @classmethod
    def _checked(cls, raw: object, origin: str, where: tuple[str, ...]) -> Self:
        try:
            return cls.model_validate(raw)
        except ValidationError as error:
            lines = []
            for problem in error.errors():
                place = origin + ".".join(map(str, (*where, *problem["loc"])))
                reason = problem["msg"].removeprefix("Value error, ")
                lines.append(f"{place.rstrip(', ')}: {reason}" if place else reason)
            raise UserError("\n".join(lines)) from None
