"""Chromium and Firefox behind the same few methods, so that one test can drive either."""

import base64
import shutil
from contextlib import contextmanager

from helpers import CHECKS, launch_chromium
from playwright.sync_api import sync_playwright
from selenium import webdriver
from selenium.webdriver.common.actions.action_builder import ActionBuilder
from selenium.webdriver.common.actions.pointer_input import PointerInput
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys

HEIGHT = 800
# Waits for the fonts, and then for what the page's own scripts do about them.
SETTLED = "return document.fonts.ready.then(() => new Promise((done) => requestAnimationFrame(done)))"


def launch_firefox():
    options = webdriver.FirefoxOptions()
    options.add_argument("-headless")
    options.binary_location = shutil.which("firefox-esr") or shutil.which("firefox")
    return webdriver.Firefox(options, webdriver.FirefoxService(str(CHECKS / "bin/geckodriver")))


class Chromium:
    def __init__(self, page):
        self.page = page

    @classmethod
    @contextmanager
    def launched(cls, folder):
        with sync_playwright() as playwright:
            yield cls(launch_chromium(playwright).new_context(offline=True, has_touch=True).new_page())

    def show(self, path, width, is_framed=True):
        self.page.set_viewport_size({"width": width, "height": HEIGHT})
        self.page.goto(path.as_uri())
        self.run(SETTLED)

    def run(self, script):
        return self.page.evaluate(f"() => {{{script}}}")

    def tap(self, x, y):
        self.page.touchscreen.tap(x, y)

    def hover(self, x, y):
        self.page.mouse.move(x, y)

    def press(self, selector, key):
        self.page.locator(selector).press(key)

    def print(self, path):
        self.page.pdf(path=path)
        return path


class Firefox:
    def __init__(self, driver, folder):
        self.driver = driver
        self.folder = folder

    @classmethod
    @contextmanager
    def launched(cls, folder):
        with launch_firefox() as driver:
            driver.set_window_size(1200, HEIGHT + 200)
            yield cls(driver, folder)

    def show(self, path, width, is_framed=True):
        """Its window cannot be as narrow as a phone, so a page is shown in a frame, unless it is to print."""
        if is_framed:
            frame = self.folder / "frame.html"
            style = f"position:fixed;top:0;left:0;border:0;width:{width}px;height:{HEIGHT}px"
            frame.write_text(f'<iframe src="{path.as_uri()}" style="{style}"></iframe>')
            self.driver.get(frame.as_uri())
            self.driver.switch_to.frame(0)
        else:
            self.driver.get(path.as_uri())
        self.run(SETTLED)

    def run(self, script):
        return self.driver.execute_script(script)

    def tap(self, x, y):
        actions = ActionBuilder(self.driver, mouse=PointerInput("touch", "finger"), duration=0)
        actions.pointer_action.move_to_location(x, y).pointer_down().pointer_up()
        actions.perform()

    def hover(self, x, y):
        actions = ActionBuilder(self.driver, duration=0)
        actions.pointer_action.move_to_location(x, y)
        actions.perform()

    def press(self, selector, key):
        element = self.driver.find_element(By.CSS_SELECTOR, selector)
        self.driver.execute_script("arguments[0].focus()", element)
        webdriver.ActionChains(self.driver).send_keys({"ArrowRight": Keys.RIGHT}.get(key, key)).perform()

    def print(self, path):
        path.write_bytes(base64.b64decode(self.driver.print_page()))
        return path
