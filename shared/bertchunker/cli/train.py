"""`bertchunker train`."""

import argparse
import logging

from bertchunker.cli.options import Commands, add_command


def register(commands: Commands) -> None:
    """Add the command. Flags that are not given keep the defaults of `Recipe`."""
    parser = add_command(
        commands,
        "train",
        "train a model on documents whose headings mark their sections",
        """bertchunker train docs/ -o my-model
        bertchunker train corpus.jsonl -o my-model --base scratch --members 3 --distil""",
    )
    parser.argument_default = argparse.SUPPRESS
    add = parser.add_argument
    add("data", nargs="+", metavar="DATA", help="documents, corpus JSONL, or folders of them")
    add("-o", "--output", required=True, help="the new model folder; run again to resume")
    add("--architecture", choices=("sentence", "token"), help="default: sentence")
    add("--base", help="built-in (default), scratch or a folder; for token, a Hugging Face encoder")
    add("--epochs", type=float, metavar="N", help="passes over the data; may be a fraction")
    add("--learning-rate", type=float, metavar="RATE")
    add("--seed", type=int, metavar="N")
    add(
        "--validation-share", type=float, metavar="SHARE", help="held out, if there is no dev split"
    )
    add("--patience", type=int, metavar="N", help="epochs without gain before stopping")
    add("--word-edits", type=float, metavar="SHARE", help="words replaced, inserted or deleted")
    add("--no-damage", dest="damage", action="store_false", help="train on one-line texts only")
    add("--stitched", type=float, metavar="SHARE", help="documents joined from unrelated excerpts")
    add("--members", type=int, metavar="N", help="train an ensemble")
    add("--distil", action="store_true", help="save one model that the ensemble teaches")
    add("--teacher", dest="teachers", action="append", metavar="MODEL", help="distil this model")
    add(
        "--self-train",
        action=argparse.BooleanOptionalAction,
        help="let the teachers label documents without sections",
    )
    parser.set_defaults(run=_run)


def _run(options: argparse.Namespace) -> int:
    from bertchunker.training import Recipe, train

    logging.basicConfig(format="%(message)s")
    logging.getLogger("bertchunker").setLevel(logging.INFO)
    settings = {k: v for k, v in vars(options).items() if k not in ("run", "data", "output")}
    print(train(options.data, options.output, Recipe(**settings)))
    return 0
