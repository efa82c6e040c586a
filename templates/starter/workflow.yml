# Builds the public handouts on every push. Two repository variables (Settings > Secrets and variables > Actions):
#   FITSHEET_SOURCE  what pip should install, such as git+https://HOST/PATH/fitsheet@TAG
#   PUBLISH_PAGES    "true" to publish reports/public/ with GitHub Pages
#
# Anyone can download the artifacts and read the logs of a public repository, and its caches reach pull requests.
# So no key is published, uploaded, cached or quoted here. Templates hold answers too: keep the repository private.
name: Handouts

on:
  push:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - name: Install
        env:
          SOURCE: ${{ vars.FITSHEET_SOURCE }}
        run: |
          sudo apt-get update
          sudo apt-get install -y libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0
          pip install "${SOURCE:?Set the repository variable FITSHEET_SOURCE}"
      - name: Build
        run: fitsheet build --strict --only public --hide-answers
      - uses: actions/upload-pages-artifact@v5
        with:
          path: reports/public

  publish:
    if: vars.PUBLISH_PAGES == 'true' && github.ref_name == github.event.repository.default_branch
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.pages.outputs.page_url }}
    steps:
      - id: pages
        uses: actions/deploy-pages@v5
