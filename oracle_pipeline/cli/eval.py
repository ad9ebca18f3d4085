"""`oracle eval`: runs the evals that fixes added, against the working tree."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from oracle_pipeline.cli.options import REFUSED_INPUT, Config, Home, load_settings, note
from oracle_pipeline.model.errors import OracleError
from oracle_pipeline.settings import DEFAULT_CONFIG

if TYPE_CHECKING:
    from oracle_pipeline.workflows.fixes.evals.running import Tree

FAILED = 1  # exit code

Paths = Annotated[
    list[Path] | None,
    typer.Argument(help="Eval files, or folders of them. Default: the catalog's evals folder."),
]


def command(paths: Paths = None, home: Home = None, config: Config = None) -> None:
    """Run the evals of fixes against the working tree. Exits 1 if any fails."""
    from oracle_pipeline.workflows.fixes.evals.running import Tree

    settings = load_settings(home, config)
    catalog_path = settings.config or Path(DEFAULT_CONFIG)
    tree = Tree.on_disk(catalog_path)
    named = list(dict.fromkeys(file for path in paths or () for file in _named_evals(path)))
    eval_dir = catalog_path.parent / tree.catalog.fixes.eval_dir
    files = named or _evals_in(eval_dir)
    passed = refused = 0
    for file in files:
        try:
            passed += _run(file, tree, settings.environment)
        except OracleError as error:
            note(f"oracle: {error}")
            refused += 1
    print(f"{passed} of {len(files)} passed" if files else f"no evals in {eval_dir}")
    if passed < len(files):
        raise typer.Exit(REFUSED_INPUT if refused else FAILED)


def _run(file: Path, tree: "Tree", environment: Mapping[str, str]) -> bool:
    from oracle_pipeline.workflows.fixes.evals.case import parse_case
    from oracle_pipeline.workflows.fixes.evals.running import run_case
    from oracle_pipeline.workflows.fixes.evals.sampling import sample

    case = parse_case(_text(file), str(file))
    result = run_case(case, tree)
    print(f"{'PASS' if result.passed else 'FAIL'} {file}: {result.reason}")
    try:
        if samples := sample(case, tree.catalog, tree.catalog.fixes, environment):
            print(f"     sampled: the check fired on {samples}")
    except OracleError as error:
        note(f"oracle: not sampled: {error}")
    return result.passed


def _named_evals(path: Path) -> Iterator[Path]:
    """An export stands for its eval, so that `evals/*.yaml` can be given."""
    from oracle_pipeline.workflows.fixes.evals.case import EXPORT_SUFFIX

    if path.name.endswith(EXPORT_SUFFIX):
        yield path.with_name(path.name.removesuffix(EXPORT_SUFFIX) + ".yaml")
    elif not path.is_dir():
        yield path
    elif found := _evals_in(path):
        yield from found
    else:
        raise OracleError(f"{path}: no evals in this folder")


def _evals_in(folder: Path) -> list[Path]:
    from oracle_pipeline.workflows.fixes.evals.case import is_case

    files = (file for file in sorted(folder.rglob("*")) if file.suffix.lower() in (".yaml", ".yml"))
    return [file for file in files if file.is_file() and is_case(_text(file))]


def _text(file: Path) -> str:
    from oracle_pipeline.adapters.catalog_source import read_source

    source = read_source(file)
    if source is None:
        raise OracleError(f"{file}: no such file")
    return source.text
