"""`qa-models serve`."""

from absl import flags

from qa_models.cli import flags as _flags


def define(values: flags.FlagValues) -> None:
    """Declares the command's flags."""
    _flags.add_model(values)
    _flags.add(
        values, "host", str, "127.0.0.1", "The address to listen on. 0.0.0.0 is all of them."
    )
    _flags.add(values, "port", int, 8000, "The port. 0 takes a free one.", low=0, high=65535)


def run(values: flags.FlagValues) -> None:
    """Serves until it is interrupted."""
    from qa_models.serving import (
        app,
        server,  # Slow to import, and `--help` needs neither.
    )

    with server.bind(values.host, values.port) as socket:  # A taken port is named at once.
        server.serve(app.create_app(_flags.load_model(values)), socket)
