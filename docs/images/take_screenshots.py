"""Takes the README's pictures from a running `topicsite demo`."""

import argparse
from pathlib import Path

from tests.browser.browsers import chromium
from tests.browser.demo import BINS, address_of, settle

HERE = Path(__file__).parent


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("url", help="the address that the demo printed")
    url = parser.parse_args().url
    with chromium() as browser:
        page = browser.new_page(base_url=url, device_scale_factor=1.5)
        for name, address, height in [
            ("reader", address_of(page, BINS), 1700),
            ("compare", "/compare/", 1190),
        ]:
            page.set_viewport_size({"width": 1280, "height": height})
            page.goto(address)
            settle(page)
            page.screenshot(path=HERE / f"{name}.png")


if __name__ == "__main__":
    main()
