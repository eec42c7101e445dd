import asyncio
import multiprocessing
import shutil
import subprocess
import tempfile
from pathlib import Path

import plain


def choose(moves):
    with multiprocessing.get_context("fork").Pool(2) as pool:
        moves = pool.map(str, moves)
    return lasting_pool.map(str, moves)[-1]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        copy = asyncio.run(asyncio.to_thread(shutil.copy, __file__, folder))
        shutil.copy2(copy, f"{copy}.old")
        Path(copy).rename(f"{copy}.new")
    subprocess.run(["true"], check=True)
    with multiprocessing.Manager() as manager:
        assert manager.list([1])[0] == 1
    lasting_pool = multiprocessing.get_context("forkserver").Pool(2)
    plain.play(choose)
