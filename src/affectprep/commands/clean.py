import sys
from pathlib import Path

from tqdm import tqdm

from affectprep.errors import UserError
from affectprep.files import decode, split_lines
from affectprep.study.config import recipe_of
from affectprep.text import engine
from affectprep.text.lexicons import Lexicons
from affectprep.text.raw import in_blocks


def clean(
    file: Path | None, name: str, factors: str, explain: bool, configfile: Path | None
) -> None:
    if name and factors:
        raise UserError("give either --recipe or --factors.")
    listed = [factor.strip() for factor in factors.split(",") if factor.strip()]
    recipe = recipe_of(listed or name or "basic", configfile)
    lexicons, documents = Lexicons(own=recipe.lists), read_lines(file)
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


def read_lines(file: Path | None) -> list[str]:
    if file is None or str(file) == "-":
        return split_lines(decode("standard input", sys.stdin.buffer.read()))
    return split_lines(decode(file, file.read_bytes()))
