"""One file from one address, with retries and progress."""

from pathlib import Path

import requests
from tenacity import retry, retry_if_exception, stop_after_attempt, wait_exponential
from tqdm import tqdm

from affectprep.errors import UserError

TIMEOUT = (15, 120)  # seconds to connect, and between bytes


class Missing(UserError):
    """The place answered, and does not have the file."""


def download(address: str, target: Path) -> None:
    try:
        _download(address, target)
    except requests.HTTPError as error:
        status = error.response.status_code
        raise (Missing if status == 404 else UserError)(f"{address} answered {status}.") from error
    except requests.exceptions.ChunkedEncodingError as error:
        raise UserError(f"the download of {address} was cut off.") from error
    except requests.RequestException as error:
        raise UserError(f"{address} could not be reached ({type(error).__name__}).") from error


def _may_pass(error: BaseException) -> bool:
    if isinstance(error, requests.HTTPError):
        return error.response.status_code >= 500 or error.response.status_code == 429
    return isinstance(error, requests.RequestException)


@retry(
    retry=retry_if_exception(_may_pass),
    stop=stop_after_attempt(3),
    wait=wait_exponential(0.5),
    reraise=True,
)
def _download(address: str, target: Path) -> None:
    with requests.get(address, stream=True, timeout=TIMEOUT) as response:
        response.raise_for_status()
        size = int(response.headers.get("Content-Length", 0)) or None
        progress = tqdm(desc=target.name, total=size, unit="B", unit_scale=True, delay=2)
        with target.open("wb") as file, progress:
            for data in response.iter_content(2**20):
                progress.update(file.write(data))
