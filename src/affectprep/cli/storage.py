import shutil
from pathlib import Path

from affectprep.errors import UserError, unknown
from affectprep.files import visible_files
from affectprep.sources.fetch import fetch
from affectprep.sources.records import Hub, sources
from affectprep.store.building import downloads
from affectprep.store.stages import STAGES
from affectprep.study.plan import Plan
from affectprep.workflow.locks import is_locked


def mirror(target: Path, names: list[str], configfile: Path) -> None:
    if name := min(set(names) - sources().keys(), default=""):
        raise UserError(unknown("source", name, sources()))
    if not names:
        plan = Plan.of(configfile)
        for entry in downloads(plan.goals(list(plan.study.tables))):
            if isinstance(entry.source, Hub):
                print(f"{entry.source.name} is not mirrored: carry Hugging Face's own cache.")
            else:
                names.append(entry.source.name)
    failures = []
    for source in (sources()[name] for name in names):
        try:
            cached = fetch(source)
        except UserError as error:
            failures.append(str(error))
            continue
        for file in visible_files(cached):
            copy = target / (source.folder or source.name) / file.relative_to(cached)
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, copy)
        print(source.name)
    if failures:
        raise UserError("\n".join([*failures, f"{target} has the other sources."]))
    print(f"Set AFFECTPREP_MIRROR to where you put {target}.")


def prune(configfiles: list[Path], unused: bool, delete: bool) -> None:
    plans = [Plan.of(path) for path in configfiles]
    store = plans[0].study.store
    if any(plan.study.store.resolve() != store.resolve() for plan in plans):
        raise UserError("these studies have different stores. Prune one store at a time.")
    if is_locked():
        raise UserError(
            "Snakemake is running here. If it was killed, run `snakemake --unlock` first."
        )
    used = {key for plan in plans for key in plan.all_entries}
    lasts = {stage.stage: stage.lasting for stage in STAGES.values()} | {"checkpoints": True}

    def may_go(stage: str, path: Path) -> bool:
        is_used = ("embeddings" if stage == "checkpoints" else stage, path.name) in used
        return path.name.endswith(".partial") or not lasts[stage] or (unused and not is_used)

    total = 0
    for stage in lasts:
        if going := [
            path for path in (store / stage).glob("*") if path.is_dir() and may_go(stage, path)
        ]:
            size = sum(
                file.stat().st_size for path in going for file in path.rglob("*") if file.is_file()
            )
            total += size
            print(f"{stage:14} {len(going):6,} entries {size / 1e9:10,.2f} GB")
            for path in going if delete else ():
                # Renamed first, so that an interruption leaves no half entry under its own name.
                shutil.rmtree(path.rename(path.with_name(f".{path.name}.partial")))
    print(
        f"Freed {total / 1e9:,.2f} GB."
        if delete
        else f"Add --delete to free these {total / 1e9:,.2f} GB."
    )
