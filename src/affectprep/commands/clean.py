import sys
from pathlib import Path

from tqdm import tqdm

from affectprep.commands.given import read_given
from affectprep.errors import UserError
from affectprep.sources.own import texts_of
from affectprep.study.config import read_config, recipe_of
from affectprep.text import engine
from affectprep.text.lexicons import Lexicons
from affectprep.text.raw import in_blocks
from affectprep.text.recipes import Recipe

STUDY_HERE = Path("config.yaml")


def clean(
    file: Path | None,
    name: str,
    factors: str,
    explain: bool,
    configfile: Path | None,
    text: str = "",
) -> None:
    if name and factors:
        raise UserError("give either --recipe or --factors.")
    listed = [factor.strip() for factor in factors.split(",") if factor.strip()]
    recipe = _recipe(listed or name or "basic", configfile)
    lexicons, documents = Lexicons(own=recipe.lists), texts_of(read_given(file, text))
    with tqdm(total=len(documents), unit=" texts", delay=3, disable=None) as progress:
        for block in in_blocks(documents):
            if explain:
                stages = {"text": block} | engine.explain(block, recipe, lexicons)
                width = max(map(len, stages))
                for number in range(len(block)):
                    print(
                        *(f"{stage:{width}}  {lines[number]}" for stage, lines in stages.items()),
                        "",
                        sep="\n",
                    )
            else:
                sys.stdout.writelines(line + "\n" for line in engine.clean(block, recipe, lexicons))
            progress.update(len(block))


def _recipe(given: str | list[str], configfile: Path | None) -> Recipe:
    """With the study in this folder, if there is one. Many programs have a config.yaml."""
    if configfile or not STUDY_HERE.is_file():
        return recipe_of(given, configfile)
    config = None
    try:
        config = read_config(STUDY_HERE)
        return recipe_of(given, STUDY_HERE)
    except (UserError, OSError, ValueError, RecursionError) as error:
        is_unrelated = isinstance(config, str | list) or (
            isinstance(config, dict) and "tables" not in config
        )
        try:
            recipe = recipe_of(given, None)
        except UserError:
            if is_unrelated:
                raise
            raise UserError(str(error)) from None
        if not is_unrelated:  # its word lists would have changed the result
            print(f"affectprep: {STUDY_HERE} is not used. {error}", file=sys.stderr)
        return recipe
