"""Takes the README's pictures from the fictional sample: python -m docs.images.take_screenshots"""

from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.browser.chromium import chromium
from tests.browser.demo import STORM, address_of, settle, start_demo
from tests.operations.installation import Installation

HERE = Path(__file__).parent


def main() -> None:
    with (
        TemporaryDirectory() as scratch,
        # An empty setting is the default encoder, which the tests switch off.
        closing(Installation(scratch, Path(scratch), ENCODER="")) as installation,
        chromium() as browser,
    ):
        page = browser.new_page(base_url=start_demo(installation).url, device_scale_factor=1.5)
        for name, address, height in [
            ("reader", address_of(page, STORM), 1100),
            ("compare", "/compare/", 900),
        ]:
            page.set_viewport_size({"width": 1280, "height": height})
            page.goto(address)
            settle(page)
            page.screenshot(path=HERE / f"{name}.png")


if __name__ == "__main__":
    main()
