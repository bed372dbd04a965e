"""The file that `elgate calibrate` writes, and that every way in can load."""

import json
import os
from pathlib import Path

from .._core.files import InputError, lines
from .._models.types import Json

CONFIG_FORMAT = 1

_OPTIONS = "n early_stop certifier judge prover prove repair kind policy on_uncertified min_confidence".split()


def read_config(path: str | os.PathLike[str]) -> Json:
    try:
        data = json.loads("".join(lines(Path(path))))
    except json.JSONDecodeError as error:
        raise InputError(f"{path}:{error.lineno}: not valid JSON ({error.msg}).") from None
    if not (isinstance(data, dict) and isinstance(data.get("format"), int) and isinstance(data.get("options"), dict)):
        raise InputError(f"{path} needs `format` and `options`. `elgate calibrate` writes such a file.")
    if data["format"] > CONFIG_FORMAT:
        raise InputError(f"{path} has format {data['format']}. Upgrade langgraph-elgate to read it.")
    if unknown := [name for name in data["options"] if name not in _OPTIONS]:
        raise InputError(f"{path}: {unknown[0]!r} cannot be set in a config. It takes {', '.join(_OPTIONS)}.")
    return dict(data["options"])
