"""Averages a reader's weights with those of the stage before, and fits its calibration again.

A short stage on new data forgets a little of the old. The average keeps most of what each knew.
"""

import argparse
import dataclasses

import qa_models
from qa_models import squad
from qa_models.storage import runs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("earlier", help="The run that the later one started from.")
    parser.add_argument("later")
    parser.add_argument("output", help="A new folder.")
    parser.add_argument("--share", type=float, default=0.3, help="The earlier run's.")
    parser.add_argument("--skimmer", help="For a run that rereads: another small reader.")
    parser.add_argument("--reread_pieces", type=int, help="For such a run: another length.")
    flags = parser.parse_args()

    earlier, network = (qa_models.load(run).network for run in (flags.earlier, flags.later))
    pairs = zip(earlier.get_weights(), network.get_weights(), strict=True)
    network.set_weights([flags.share * old + (1 - flags.share) * new for old, new in pairs])
    config = runs.read_run(flags.later).settings(squad.SquadConfig)
    changes = {"init_from": flags.later, "variant": "2.0", "skimmer": flags.skimmer}
    changes["reread_pieces"] = flags.reread_pieces or config.reread_pieces
    squad.prepare(dataclasses.replace(config, **changes)).save(network, flags.output)


if __name__ == "__main__":
    main()
