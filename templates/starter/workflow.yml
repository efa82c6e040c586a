# Builds the public handouts on every push. Two repository variables (Settings > Secrets and variables > Actions):
#   FITSHEET_SOURCE  what pip should install, such as git+https://HOST/PATH/fitsheet@TAG
#   PUBLISH_PAGES    "true" to publish reports/public/ with GitHub Pages
#
# Anyone can download the artifacts and read the logs of a public repository, and its caches reach pull requests.
# So keys are never built, uploaded or cached here. Templates hold answers too: keep the repository private.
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
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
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
        # The log is withheld because the message about a leak quotes the answer.
        run: |
          fitsheet build --strict --only public > "$RUNNER_TEMP/build.log" 2>&1 ||
            { echo "::error::The build failed. Run 'fitsheet build --strict' on your own machine to see why."; exit 1; }
      - uses: actions/upload-pages-artifact@v3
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
        uses: actions/deploy-pages@v4
