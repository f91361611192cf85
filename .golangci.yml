version: "2"
run:
  build-tags: [integration]
  allow-parallel-runners: true
linters:
  enable: [errorlint, misspell, unconvert, wastedassign]
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt]
