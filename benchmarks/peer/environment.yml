name: fitsheet-peer
channels: [conda-forge]
dependencies: [r-base=4.5, r-knitr, r-codetools, r-ggplot2, r-patchwork, r-ragg, r-mgcv, r-data.table, r-lmtest, r-sandwich, r-fixest, pandoc=3.8, typst=0.14]
