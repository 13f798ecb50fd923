"""Let a training that is longer than a cluster allows go on in further jobs."""

import shutil
from pathlib import Path
from typing import Any

from affectprep.embeddings.checkpoints import FILE
from affectprep.files import state


def go_on_from_checkpoints(executor: Any, store: Path) -> None:
    """A job that ends with a newer checkpoint than it began with has not failed.

    So it uses up no retry, and asks for no more memory. One that makes no headway fails as usual.
    """
    from snakemake.logging import logger

    def checkpoints() -> dict[str, object]:
        return {file.parent.name: state(file) for file in store.glob(f"checkpoints/*/{FILE}")}

    before, report_error = checkpoints(), executor.report_job_error

    def report_or_go_on(self: Any, submitted: Any, *arguments: Any, **options: Any) -> None:
        job = submitted.job
        key = "" if job.is_group() else job.wildcards_dict.get("entry", "")
        checkpoint = store / "checkpoints" / key / FILE
        if not (key and checkpoint.exists()) or before.get(key) == state(checkpoint):
            report_error(self, submitted, *arguments, **options)
            return
        before[key] = state(checkpoint)
        for scratch in (store / "embeddings").glob(f".{key}.*.partial"):  # GloVe's is large
            shutil.rmtree(scratch, ignore_errors=True)
        logger.info(f"{key} has reached a new checkpoint, and goes on in a further job.")
        job.attempt -= 1  # the scheduler adds one as it submits the job again
        self.workflow.scheduler.error_callback(job)

    executor.report_job_error = report_or_go_on
