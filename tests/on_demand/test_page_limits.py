"""Has a page in a real browser draw more images than the connector passes on.

The engine and the broker are capped. The browser is not, as the page's own images count there.
"""

import json

import pytest
from support.caps import cap
from support.chat_pages.browser import connector_browser
from support.chat_pages.plain_site import PlainSite
from support.limits import CPU_SECONDS, MEGABYTES, MIB
from support.pictures import png
from support.scripted_model import ScriptedModel
from support.web import reply

pytestmark = pytest.mark.on_demand


@pytest.fixture(scope="module")
def paired(tmp_path_factory):
    folder, model = tmp_path_factory.mktemp("connector").resolve(), ScriptedModel()
    with PlainSite() as site, connector_browser(folder, model) as (project, browser):
        with browser.user() as user:
            user.save_adapter(site.adapter).get_by_text("Saved").wait_for()
            user.pair(project, site.adapter["title"], site.url)
        yield project, site
    model.close()


@pytest.mark.parametrize(
    ("number", "size", "kept"),
    [(21, 0, 20), (2000, 0, 20), (17, 2 * MIB, 16), (20, 16 * MIB, 2)],
    ids=["images-just", "images-far", "bytes-just", "bytes-far"],
)
def test_a_reply_is_cut_to_20_images_and_32_mebibytes(paired, number, size, kept):
    project, site = paired
    client, broker = project.connect(), next(project.home.rglob("broker.json"))
    for pid in (client.status["pid"], json.loads(broker.read_text())["pid"]):
        cap(pid, MEGABYTES, CPU_SECONDS)
    pictures = {
        f"/{number}-{n}.png": png(number % 256, *divmod(n, 256)).ljust(size, b"\0")
        for n in range(number)
    }
    site.pages |= {path: reply(data, media_type="image/png") for path, data in pictures.items()}
    site.replies = ["<p>Here.</p>" + "".join(f'<img src="{path}">' for path in pictures)]
    result = project.start(client=client).result()
    assert result["status"] == "done", result
    assert f"could not be read: {number - kept}" in result["text"]
    saved = {project.read(file["path"]) for file in result["files"]}
    assert len(saved) == kept and saved <= {*list(pictures.values())[:kept]}
    assert project.start(client=client).result()["text"] == "Done."
