import asyncio
import json

from newsvane.config.entries import Company
from newsvane.config.log import follow_config, read_config
from newsvane.kafka.writer import open_writer
from newsvane.watchlist.importing import import_once, keep_imported, watchlist_problem
from tests.support import produce, run_cli
from tests.support.scored import scored_headline


def names(config):
    return {company.name for company in config.of(Company).values()}


def test_the_file_is_followed_and_a_broken_edit_keeps_the_last_good_list(settings):
    settings.home.mkdir(exist_ok=True)
    file = settings.home / "watchlist.csv"

    async def after(log, text, expected, cause=None):
        file.unlink() if text is None else file.write_text(text)
        async with asyncio.timeout(90):
            while True:
                problem = watchlist_problem(log.current)
                if names(log.current) == expected and (cause in (problem or "") if cause else not problem):
                    return
                await asyncio.sleep(0.05)

    async def edits():
        async with open_writer(settings) as writer, follow_config(settings) as log:
            following = asyncio.create_task(keep_imported(settings, writer, log))
            await after(log, "name\nBelvix\n", {"Belvix"})
            await after(log, "name,ticker\nDorna,D\n,X\n", {"Belvix"}, "row 3 has no name")
            await after(log, "", {"Belvix"}, "empty")
            await after(log, None, {"Belvix"}, "No such file")
            await after(log, "name\nDorna\n", {"Dorna"})
            assert not following.done()
            following.cancel()

    asyncio.run(edits())


def test_import_list_and_check_and_a_restart_undoes_nothing(settings, tmp_path):
    def printed(*args):
        return [json.loads(line) for line in run_cli(settings, "watchlist", *args).stdout.splitlines()]

    settings.home.mkdir(exist_ok=True)
    (settings.home / "watchlist.csv").write_text("name\nStarter\n")
    (tmp_path / "mine.csv").write_text("Bedrijf\nBVX Dorna\n")
    asyncio.run(import_once(settings))
    changes = printed("import", tmp_path / "mine.csv")
    assert [(each["change"], each["id"]) for each in changes] == [
        ("added", "bvx-dorna"),
        ("removed", "starter"),
    ]
    asyncio.run(import_once(settings))
    assert names(asyncio.run(read_config(settings))) == {"BVX Dorna"}
    assert [company["id"] for company in printed("list")] == ["bvx-dorna"]

    titles = ["BVX Dorna falls", "BVX cuts jobs"]
    produce(settings, "scored.headlines", [scored_headline(title, title=title) for title in titles])
    (coverage,) = printed("check")
    assert coverage["examples"] == titles[:1]
    assert coverage["suggestions"] == [{"alias": "BVX", "hits": 1, "example": titles[1]}]
