"""`qa-models serve`."""

from pathlib import Path

from absl.flags import DEFINE_multi_string, FlagValues

from qa_models.cli import documents, flags


def define(values: FlagValues) -> None:
    """Declares the command's flags."""
    flags.add_model(values)
    documents.define(values)
    flags.add_min_score(values)
    flags.add(values, "host", str, "127.0.0.1", "The address to listen on. 0.0.0.0 is all of them.")
    flags.add(values, "port", int, 8000, "The port. 0 takes a free one.", low=0, high=65535)
    DEFINE_multi_string(
        "allow_host",
        None,
        "A name or an address by which clients reach the server, besides loopback and --host. "
        "Repeat the flag or use commas for more. *.example.com is a whole domain, and * is any.",
        flag_values=values,
    )


def run(values: FlagValues) -> None:
    """Serves until it is interrupted."""
    from qa_models.serving import app, hosts, server  # Slow to import, and --help needs none.

    typed = [name for names in values.allow_host or () for name in names.split(",")]
    allowed = [hosts.host_pattern(name) for name in typed]
    with server.bind(values.host, values.port) as socket:  # A taken port is named at once.
        allowed += map(hosts.host_pattern, (values.host, socket.getsockname()[0]))
        served = documents.load(values)
        name = Path(values.model or "shipped").absolute().name
        routes = app.create_app(served, hosts=allowed, min_score=values.min_score, name=name)
        server.serve(routes, socket)
